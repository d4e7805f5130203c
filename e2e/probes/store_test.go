package probes_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// seeded is how many records each collection has before a run.
const seeded = 3

func (s *server) seed(route string) {
	collection, _, hasID := strings.Cut(route, "/{")
	if !hasID || len(s.within(collection)) > 0 {
		return
	}
	for n := 1; n <= seeded; n++ {
		id := s.id(n)
		s.records[fmt.Sprint(collection, "/", id)] = object{"id": id, "name": "Rex", "size": "small", "email": "someone@example.com", "old": true}
	}
}

func (s *server) within(collection string) (paths []string) {
	for at := range s.records {
		if path.Dir(at) == collection {
			paths = append(paths, at)
		}
	}
	slices.Sort(paths)
	return paths
}

// record logs a request, with the older records that it would write to if the
// server read every id as leniently as it can.
func (s *server) record(c *call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := entry{method: c.Method, path: c.URL.Path, operation: c.op.name, body: string(c.raw)}
	steps := strings.Split(c.URL.Path, "/")
	var named []string
	for i := range steps {
		named = append(named, strings.Join(steps[:i+1], "/"))
	}
	body, _ := s.parse(c)
	for _, id := range idsIn(body, "") {
		named = append(named, "/"+steps[1]+"/"+id)
	}
	for _, at := range named {
		if s.records[at]["old"] == true && c.Method != http.MethodGet {
			e.harmed = append(e.harmed, at)
		}
	}
	s.log = append(s.log, e)
}

func idsIn(value any, name string) (ids []string) {
	switch value := value.(type) {
	case object:
		for name, member := range value {
			ids = append(ids, idsIn(member, name)...)
		}
	case []any:
		for _, item := range value {
			ids = append(ids, idsIn(item, name)...)
		}
	default:
		if whole, _, _ := strings.Cut(strings.Replace(fmt.Sprint(value), "true", "1", 1), "."); strings.HasSuffix(strings.ToLower(name), "id") || name == "name" {
			ids = append(ids, whole)
		}
	}
	return ids
}

// act carries a call out, by the shape of its path.
func (s *server) act(c *call) answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, route := c.URL.Path, strings.Split(c.op.path, "/")
	isItem, creates := strings.HasSuffix(c.op.path, "}"), c.op.object["responses"] != nil && dig[any](c.op.object, "responses", "201") != nil
	for i, step := range route {
		exists := s.records[strings.Join(strings.Split(at, "/")[:i+1], "/")] != nil
		if strings.HasPrefix(step, "{") && !exists && (!creates || !isItem) {
			if c.fault == "crashes on missing" && i == len(route)-1 {
				return s.fail("crash")
			} else if c.fault == "overlooks missing" {
				return answer{status: s.success(c), body: s.many([]any{})}
			}
			return s.fail("missing")
		}
	}
	if s.seen[c.Method+at]++; s.crashes(c) {
		return s.fail("crash")
	}
	if code := s.conflict(c); code != "" {
		return s.fail(code)
	}
	switch {
	case c.op.object["x-redirects"] != nil:
		return answer{status: http.StatusTemporaryRedirect, location: s.elsewhere}
	case isItem:
		return s.onItem(c, at)
	case c.Method == http.MethodGet:
		return s.list(c)
	case strings.HasSuffix(path.Dir(c.op.path), "}") && (c.op.object["x-state"] != nil || c.op.object["x-adds"] != nil || !creates && c.op.object["x-at"] == nil):
		return s.onItem(c, path.Dir(at))
	case s.careless && !creates:
		return answer{status: http.StatusOK, body: object{}}
	}
	return s.create(c)
}

func (s *server) crashes(c *call) bool {
	sent, ofInput := strings.CutPrefix(c.fault, "crashes at ")
	return c.fault == "crashes the second time" && s.seen[c.Method+c.URL.Path] == 2 ||
		ofInput && strings.Contains(c.URL.RawQuery+string(c.raw), sent)
}

// conflict returns the code of a request that is valid, and wrong all the same.
func (s *server) conflict(c *call) string {
	for field, collection := range dig[object](c.op.object, "x-refers") {
		if id, given := c.body[field]; given && s.records[fmt.Sprint(collection, "/", id)] == nil && s.fault.lapse.place != "body."+field {
			return "invalid"
		}
	}
	unique := dig[string](c.op.object, "x-unique")
	taken := unique != "" && slices.ContainsFunc(s.within(c.URL.Path), func(at string) bool { return encode(s.records[at][unique]) == encode(c.body[unique]) })
	states := dig[[]any](c.op.object, "x-state")
	if taken || c.body["topic"] == "forbidden" && c.fault != "overlooks conflict" || states != nil && cmp.Or(s.records[path.Dir(c.URL.Path)]["state"], "new") != states[0] {
		return "conflict"
	}
	return ""
}

// success returns the greatest 2xx status that the operation documents.
func (s *server) success(c *call) int {
	status := http.StatusOK
	for key := range dig[object](c.op.object, "responses") {
		if n, _ := strconv.Atoi(key); n/100 == 2 {
			status = max(status, n)
		}
	}
	return status
}

func shown(c *call, record object) object {
	record = maps.Clone(record)
	if c.fault == "mistypes" {
		record["id"] = false
	}
	return record
}

func (s *server) list(c *call) answer {
	items := []any{}
	for _, at := range s.within(c.URL.Path) {
		items = append(items, shown(c, s.records[at]))
	}
	return answer{status: http.StatusOK, body: s.many(items[:min(len(items), cmp.Or(s.page, len(items)))])}
}

func (s *server) create(c *call) answer {
	collection := cmp.Or(dig[string](c.op.object, "x-at"), c.URL.Path)
	if status := rat(c.op.object["x-finds"]); status != nil {
		return answer{status: int(status.Num().Int64()), body: s.one(s.records[collection+"/2"])}
	}
	if s.serial++; s.reusesIDs {
		for s.serial = 1; s.records[fmt.Sprint(collection, "/", s.serial)] != nil; {
			s.serial++
		}
	}
	record := maps.Clone(c.body)
	maps.Copy(record, dig[object](c.op.object, "x-with"))
	name := cmp.Or(dig[string](c.op.object, "x-named"), "id")
	if chosen := record[name]; !s.careless || rat(chosen) == nil && typeOf(chosen) != "string" {
		record[name] = s.id(s.serial)
	}
	at := fmt.Sprint(collection, "/", record[name])
	s.records[at] = record
	a := answer{status: s.success(c), body: s.one(shown(c, record))}
	if s.locationOnly {
		a.body = nil
	}
	if s.locationOnly || s.name == "library" {
		a.location = at
	}
	return a
}

func (s *server) onItem(c *call, at string) answer {
	record := object{}
	maps.Copy(record, s.records[at])
	switch adds := dig[string](c.op.object, "x-adds"); {
	case c.Method == http.MethodDelete && c.fault != "keeps what it deletes":
		maps.DeleteFunc(s.records, func(other string, _ object) bool { return strings.HasPrefix(other+"/", at+"/") })
	case c.Method == http.MethodGet || c.Method == http.MethodDelete:
	case adds != "":
		balance := cmp.Or(rat(record["balance"]), new(big.Rat))
		record["balance"] = json.Number(balance.Add(balance, cmp.Or(rat(c.body[adds]), new(big.Rat))).FloatString(0))
		s.records[at] = record
	default:
		id := record["id"]
		maps.Copy(record, c.body)
		if states := dig[[]any](c.op.object, "x-state"); states != nil {
			record["state"] = states[1]
		}
		record["id"], s.records[at] = id, record
	}
	if s.name == "payments" {
		record["balance"] = cmp.Or(record["balance"], any(json.Number("0")))
	}
	return answer{status: s.success(c), body: s.one(shown(c, record))}
}

// A keptAnswer is what a server has stored under a key.
type keptAnswer struct {
	digest  string
	answer  *answer // nil while the request runs
	replays int
}

func (s *server) key(c *call) string {
	settings := dig[object](s.root, "x-conform", "idempotency")
	if field := dig[string](settings, "field"); field != "" {
		return dig[string](c.body, field[len("$."):])
	}
	return c.Header.Get(cmp.Or(dig[string](settings, "header"), "Idempotency-Key"))
}

// once acts once for each key.
func (s *server) once(c *call) answer {
	key, content := s.key(c), maps.Clone(c.body)
	if key == "" || s.setting(c, "idempotent") == nil {
		return s.act(c)
	}
	delete(content, "request_key")
	delete(content, strings.TrimPrefix(c.fault, "digests without "))
	digest := c.URL.Path + encode(content)
	switch c.fault {
	case "digests bytes":
		digest = string(c.raw)
	case "keys by content":
		key = digest
	}
	if c.fault != "shares keys" {
		key += c.caller
	}
	s.mu.Lock()
	if c.fault == "keeps the last key only" && s.keys[key] == nil {
		clear(s.keys)
	}
	kept := s.keys[key]
	if kept != nil {
		kept.replays++
		seen := *kept
		s.mu.Unlock()
		return s.replay(c, seen, digest)
	}
	kept = &keptAnswer{digest: digest}
	if c.fault != "claims the key late" {
		s.keys[key] = kept
	}
	s.mu.Unlock()
	if c.fault == "claims the key late" || c.fault == "forgets on a hang-up" {
		time.Sleep(20 * time.Millisecond)
	}
	a := s.act(c)
	s.mu.Lock()
	defer s.mu.Unlock()
	if kept.answer, s.keys[key] = &a, kept; c.fault == "forgets on a hang-up" && c.Context().Err() != nil {
		delete(s.keys, key)
	}
	return a
}

func (s *server) replay(c *call, kept keptAnswer, digest string) answer {
	switch {
	case kept.digest != digest && c.fault != "overlooks mismatch":
		if c.fault == "acts on mismatch" {
			s.act(c)
		}
		return s.fail("mismatch")
	case kept.answer == nil:
		return s.fail("running")
	case c.fault == "overlooks keys", c.fault == "replays once only" && kept.replays > 1:
		return s.act(c)
	case c.fault == "acts behind a replay":
		s.act(c)
	}
	a := *kept.answer
	if c.fault == "replays without Location" {
		a.location = ""
	}
	if dig[any](a.body, "meta") != nil { // it has a request id of its own
		a.body = s.one(dig[any](a.body, "data"))
	}
	return a
}
