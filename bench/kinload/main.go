// Command kinload loads the spec that its argument names, in kin-openapi's plain way.
package main

import (
	"log"
	"os"

	"github.com/getkin/kin-openapi/openapi3"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: kinload SPEC")
	}
	if _, err := openapi3.NewLoader().LoadFromFile(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
