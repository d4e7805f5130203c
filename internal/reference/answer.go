package reference

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
)

const jsonType = "application/json"

// An Answer is an HTTP response that has not been sent yet.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte

	// wire, if not nil, is written to the connection in place of the above.
	wire []byte
}

// JSON answers with a value. It encodes at once, so the value may be shared
// state that the caller has locked.
func JSON(status int, value any) *Answer {
	return &Answer{Status: status, Header: http.Header{"Content-Type": {jsonType}}, Body: encode(value)}
}

// NoContent answers 204.
func NoContent() *Answer { return &Answer{Status: http.StatusNoContent, Header: http.Header{}} }

// With sets a header.
func (a *Answer) With(name, value string) *Answer {
	a.Header.Set(name, value)
	return a
}

// Failed reports whether the status is that of an error.
func (a *Answer) Failed() bool { return a.Status >= http.StatusBadRequest }

// Code returns the error code, which both APIs keep at error.code, or "".
func (a *Answer) Code() string {
	code, _ := a.Get("error.code").(string)
	return code
}

// Get returns the body's value at a dotted path, or nil.
func (a *Answer) Get(path string) any {
	var body any
	if json.Unmarshal(a.Body, &body) != nil {
		return nil
	}
	return lookup(body, path)
}

// Set replaces the body's value at a dotted path, or removes it if the value is nil.
func (a *Answer) Set(path string, value any) {
	var body any
	if json.Unmarshal(a.Body, &body) == nil {
		assign(body, path, value)
		a.Body = encode(body)
	}
}

func (a *Answer) clone() *Answer {
	return &Answer{Status: a.Status, Header: a.Header.Clone(), Body: bytes.Clone(a.Body)}
}

// send ignores write errors: they mean that the client has left.
func (a *Answer) send(w http.ResponseWriter) {
	if a.wire != nil {
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			panic(http.ErrAbortHandler) // the nearest thing that HTTP/2 allows
		}
		_, _ = conn.Write(a.wire)
		_ = conn.Close()
		return
	}
	for name, values := range a.Header {
		w.Header()[name] = values
	}
	if len(a.Body) > 0 {
		w.Header().Set("Content-Length", strconv.Itoa(len(a.Body)))
	}
	w.WriteHeader(a.Status)
	_, _ = w.Write(a.Body)
}

// encode is for our own types and for decoded JSON, neither of which can fail.
func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

func lookup(value any, path string) any {
	for name := range strings.SplitSeq(path, ".") {
		object, _ := value.(Object)
		value = object[name]
	}
	return value
}

func assign(root any, path string, value any) {
	name := path
	if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
		root, name = lookup(root, path[:dot]), path[dot+1:]
	}
	object, ok := root.(Object)
	switch {
	case ok && value == nil:
		delete(object, name)
	case ok:
		object[name] = value
	}
}
