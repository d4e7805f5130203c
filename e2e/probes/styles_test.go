package probes_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"

	"github.com/google/uuid"
)

// A style is how an API, whose spec is testdata/NAME.yaml, speaks.
type style struct {
	name string
	id   func(n int) any
	// credentials returns a caller's, by place and name.
	credentials func(secret string) object
	one, many   func(any) any
	problem     func(status int, code string) answer
	// locationOnly leaves a creation's answer without a body.
	locationOnly bool
	reusesIDs    bool
	page         int
	// careless carries out whatever it is sent, with any method.
	careless bool
}

func bare(value any) any { return value }

func under(name string) func(any) any { return func(value any) any { return object{name: value} } }

func smallID(n int) any { return json.Number(strconv.Itoa(n)) }

func bearer(secret string) object {
	return object{"headers": object{"Authorization": "Bearer " + secret}}
}

func nested(status int, code string) answer {
	return answer{status: status, body: object{"error": object{"code": code, "message": "No."}}}
}

func styles() []style {
	withMeta := func(name string, value any) any {
		return object{name: value, "meta": object{"request": uuid.NewString()}}
	}
	wrapped := func(value any) any { return withMeta("data", value) }
	return []style{{
		name: "kennel", one: bare, many: bare, locationOnly: true,
		id: func(n int) any { return smallID(1<<53 + 2*n + 1) },
		credentials: func(secret string) object {
			return object{"headers": object{"Authorization": "Basic " + base64.StdEncoding.EncodeToString([]byte("user:"+secret))}}
		},
		problem: func(status int, code string) answer {
			return answer{status: status, body: object{"code": status, "message": code}}
		},
	}, {
		name: "library", one: bare, many: under("items"),
		id: func(int) any { return uuid.NewString() },
		credentials: func(secret string) object {
			return object{"headers": object{"X-Api-Key": secret, "Cookie": "sid=session-" + secret}}
		},
		problem: func(status int, code string) answer {
			return answer{status: status, mediaType: "application/problem+json", body: object{"type": "urn:problem:" + code, "title": code, "status": status}}
		},
	}, {
		name: "chat", id: smallID, reusesIDs: true,
		one:         func(value any) any { return object{"ok": true, "room": value} },
		many:        func(value any) any { return object{"ok": true, "rooms": value} },
		credentials: func(secret string) object { return object{"query": object{"token": secret}} },
		problem: func(_ int, code string) answer {
			return answer{status: http.StatusOK, body: object{"ok": false, "error": code}}
		},
	}, {
		name: "payments", one: bare, many: under("data"), credentials: bearer, problem: nested,
		id: func(n int) any { return fmt.Sprint("x_", n) },
	}, {
		name: "builds", one: wrapped, many: wrapped, credentials: bearer, page: 2,
		id: func(n int) any { return fmt.Sprint("k", n) },
		problem: func(status int, code string) answer {
			return answer{status: status, body: withMeta("errors", []any{object{"code": code, "title": "No."}})}
		},
	}}
}

func tempting() style {
	return style{name: "tempting", id: smallID, one: bare, many: bare, problem: nested, careless: true, credentials: bearer}
}
