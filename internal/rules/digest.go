package rules

import (
	"crypto/sha256"
	"fmt"

	"github.com/conform/conform/internal/contract"
	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
)

// Digest returns a short text that a body shares with its replays.
func Digest(c *contract.Contract, x *core.Exchange) string {
	body := x.Text
	if x.Content.IsJSON {
		body = jsonv.Append(nil, withoutIgnored(c, x.Content.Value))
	}
	sum := sha256.Sum256(body)
	return fmt.Sprintf("a body with the digest %x", sum[:8])
}
