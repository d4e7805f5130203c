package httptarget

import (
	"net/http"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/target"
)

// Receive records in x a response that somebody else has got.
func Receive(x *core.Exchange, response *http.Response) (err error) {
	h := x.HTTP
	h.Proto, h.Status, h.Header = response.Proto, response.StatusCode, response.Header
	h.MediaType = spec.BareType(h.Header.Get("Content-Type"))
	plain := *response
	if response.Uncompressed {
		plain.Header = nil
	}
	watchdog := target.Watch(response.Request.Context(), 1<<62, 0, func() {})
	defer watchdog.Stop()
	if x.Text, err = readBody(&plain, target.NewGate().Pass(watchdog)); err != nil {
		x.Unreadable = err.Error()
		return nil
	}
	new(Target).decode(x)
	return nil
}
