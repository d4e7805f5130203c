// Command tiny is the benchmark's CLI and MCP server:
//
//	tiny create TITLE | tiny show ID | tiny mcp
//
// It adds a byte to the file "calls" for each call, so that they can be counted.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/conform/conform/bench/tasks"
)

func main() {
	calls, err := os.OpenFile("calls", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		log.Fatal(err)
	}
	call := func(create bool, argument string) (string, bool) {
		if _, err := calls.WriteString("."); err != nil {
			log.Fatal(err)
		}
		if create {
			return tasks.Task(argument), true
		}
		return tasks.Find(argument)
	}
	switch args := os.Args[1:]; {
	case len(args) == 1 && args[0] == "mcp":
		serve(call)
	case len(args) == 2:
		answer, ok := call(args[0] == "create", args[1])
		if !ok {
			fmt.Fprintln(os.Stderr, answer)
			os.Exit(4)
		}
		fmt.Println(answer)
	default:
		log.Fatal("usage: tiny create TITLE | show ID | mcp")
	}
}

// serve speaks just enough MCP, of revision 2025-11-25, until its input ends.
func serve(call func(create bool, argument string) (string, bool)) {
	for input := json.NewDecoder(os.Stdin); ; {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct {
				Name      string
				Arguments struct{ Title, ID string }
			}
		}
		if input.Decode(&request) != nil {
			return
		}
		reply := `"error":{"code":-32601,"message":"Method not found"}`
		switch request.Method {
		case "initialize":
			reply = `"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"tiny","version":"1"}}`
		case "tools/list":
			reply = `"result":{"tools":[{"name":"create_task","inputSchema":{"type":"object"}},{"name":"get_task","inputSchema":{"type":"object"}}]}`
		case "tools/call":
			answer, ok := call(request.Params.Name == "create_task", request.Params.Arguments.Title+request.Params.Arguments.ID)
			reply = fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}],"structuredContent":%s,"isError":%t}`, answer, answer, !ok)
		}
		if request.ID != nil {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, reply)
		}
	}
}
