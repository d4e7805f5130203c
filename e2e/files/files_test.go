// Package files_test gives the built binary files as people save them, files
// that are wrong, and specs that are untidy.
package files_test

import (
	"io"
	"maps"
	"net/http"
	"sync/atomic"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/conform/conform/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestFiles(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Files")
}

// project returns a user's files of every kind, with some of them replaced.
func project(changes rig.Files) rig.Files {
	files := rig.Files{
		"openapi.yaml": `openapi: 3.1.0
info: {title: Café, version: "1"}
paths:
  /dishes/{name}:
    get:
      operationId: getDish
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: ok, content: {application/json: {schema: {$ref: dish.json}}}}
`,
		"dish.json":     "{\n\t\"required\": [\"name\"],\n\t\"properties\": {\"name\": {\"enum\": [\"crème\"]}}\n}\n",
		"contract.yaml": "envelope:\n  code: $.code\ncodes:\n  ÉPUISÉ: {status: 410}\n",
		"conform.yaml":  "contract: contract.yaml\nno-probes: true\nvars:\n  gone: soufflé\n",
		"suites/a.yaml": `cases:
  - name: dish
    each: ../rows.json
    steps:
      - call: getDish
        params: {name: "${row.name}"}
  - name: gone
    steps:
      - call: getDish
        params: {name: "${gone}"}
        expect:
          code: ÉPUISÉ
          text: |-
            ÉPUISÉ
`,
		"rows.json": "[\n\t{\"name\": \"crème\"},\n\t{\"name\": \"pâté\"}\n]\n",
	}
	maps.Copy(files, changes)
	return files
}

// A kitchen serves the project's API, and counts its requests.
type kitchen struct{ requests atomic.Int32 }

func (k *kitchen) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	k.requests.Add(1)
	w.Header().Set("Content-Type", "application/json")
	if name := r.URL.Path[len("/dishes/"):]; name == "soufflé" {
		w.WriteHeader(http.StatusGone)
		_, _ = io.WriteString(w, `{"code":"ÉPUISÉ"}`)
	} else {
		_, _ = io.WriteString(w, `{"name":"`+name+`"}`)
	}
}
