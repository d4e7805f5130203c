package server

import (
	"encoding/json"
	"io"
	"math"
	"net/http"
	"path"
	"strconv"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// A store serves the collections of files/resources.yaml.tmpl, strictly enough to pass every probe.
type store struct {
	ids   atomic.Int64
	items sync.Map // JSON texts by their paths
}

func (s *store) route(routes *http.ServeMux) {
	const collection = Resources + "/v1/{collection}"
	routes.HandleFunc("GET "+collection, s.list)
	routes.HandleFunc("POST "+collection, func(w http.ResponseWriter, r *http.Request) {
		s.write(w, r, http.StatusCreated, r.URL.Path+"/i"+strconv.FormatInt(s.ids.Add(1), 10))
	})
	routes.HandleFunc("GET "+collection+"/{id}", s.existing(func(w http.ResponseWriter, _ *http.Request, item string) {
		answer(w, http.StatusOK, item)
	}))
	routes.HandleFunc("PUT "+collection+"/{id}", s.existing(func(w http.ResponseWriter, r *http.Request, _ string) {
		s.write(w, r, http.StatusOK, r.URL.Path)
	}))
	routes.HandleFunc("DELETE "+collection+"/{id}", s.existing(func(w http.ResponseWriter, r *http.Request, _ string) {
		s.items.Delete(r.URL.Path)
		w.WriteHeader(http.StatusNoContent)
	}))
}

func reject(w http.ResponseWriter, status int) {
	answer(w, status, `{"message":"`+http.StatusText(status)+`"}`)
}

func (s *store) existing(handle func(http.ResponseWriter, *http.Request, string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if item, ok := s.items.Load(r.URL.Path); ok {
			handle(w, r, item.(string))
		} else {
			reject(w, http.StatusNotFound)
		}
	}
}

func (s *store) list(w http.ResponseWriter, r *http.Request) {
	items, comma := "", ""
	for at, item := range s.items.Range {
		if path.Dir(at.(string)) == r.URL.Path {
			items, comma = items+comma+item.(string), ","
		}
	}
	answer(w, http.StatusOK, "["+items+"]")
}

func (s *store) write(w http.ResponseWriter, r *http.Request, status int, at string) {
	if r.Header.Get("Content-Type") != "application/json" {
		reject(w, http.StatusUnsupportedMediaType)
		return
	}
	var item map[string]any
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
	if err != nil || json.Unmarshal(body, &item) != nil || !valid(item) {
		reject(w, http.StatusBadRequest)
		return
	}
	item["id"] = path.Base(at)
	text, _ := json.Marshal(item) // it came from JSON
	s.items.Store(at, string(text))
	answer(w, status, string(text))
}

func valid(draft map[string]any) bool {
	name, _ := draft["name"].(string)
	quantity, isNumber := draft["quantity"].(float64)
	length := utf8.RuneCountInString(name)
	return len(draft) == 3 && length >= 1 && length <= 40 &&
		isNumber && quantity == math.Trunc(quantity) && quantity >= 0 && quantity <= 1000 &&
		(draft["size"] == "small" || draft["size"] == "large")
}
