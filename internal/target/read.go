package target

import (
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/conform/conform/internal/core"
)

// ErrTooLarge reports an answer past core.MaxAnswerBytes.
var ErrTooLarge = fmt.Errorf("more than the limit of %d MiB", core.MaxAnswerBytes>>20)

// small is how much of an answer is read without asking the Gate.
const small = 2 << 20

// A Gate lets only one large answer be read at a time, so that memory stays
// bounded however many cases meet an endless one.
type Gate chan struct{}

// NewGate returns an open gate.
func NewGate() Gate { return make(Gate, 1) }

// A Pass is one exchange's turn at the gate. Its streams share it, since a
// process that fills both would otherwise wait for itself.
type Pass struct {
	gate     Gate
	watchdog *Watchdog
	enter    sync.Once
	held     bool
}

// Pass returns a pass, which must be returned. Time spent waiting at the gate is
// our doing, so the watchdog stands still meanwhile.
func (g Gate) Pass(watchdog *Watchdog) *Pass { return &Pass{gate: g, watchdog: watchdog} }

// Return lets the next large answer through.
func (p *Pass) Return() {
	if p.held {
		<-p.gate
	}
}

// ReadAll reads r, of about the given size, up to the limit.
func (p *Pass) ReadAll(r io.Reader, size int64) ([]byte, error) {
	var text bytes.Buffer
	if size > 0 && size <= small {
		exact := make([]byte, size)
		n, err := io.ReadFull(r, exact)
		return exact[:n], err
	}
	if _, err := text.ReadFrom(io.LimitReader(r, small)); err != nil || text.Len() < small {
		return text.Bytes(), err
	}
	p.enter.Do(func() {
		p.watchdog.pause(func() { p.gate <- struct{}{} })
		p.held = true
	})
	if size > core.MaxAnswerBytes {
		return text.Bytes(), ErrTooLarge
	}
	// Pieces of a fixed size leave less garbage than a buffer that doubles.
	pieces := [][]byte{text.Bytes()}
	for total := small; total <= core.MaxAnswerBytes; total += small {
		piece := bytes.NewBuffer(make([]byte, 0, small+bytes.MinRead))
		n, err := piece.ReadFrom(io.LimitReader(r, small))
		if err != nil {
			return text.Bytes(), err
		}
		if pieces = append(pieces, piece.Bytes()); n < small && total+int(n) <= core.MaxAnswerBytes {
			return bytes.Join(pieces, nil), nil
		}
	}
	return text.Bytes(), ErrTooLarge
}
