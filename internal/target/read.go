package target

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/conform/conform/internal/core"
)

// ErrTooLarge reports an answer past core.MaxAnswerBytes.
var ErrTooLarge = fmt.Errorf("more than the limit of %d MiB", core.MaxAnswerBytes>>20)

// small is how much of an answer is read without asking the Gate.
const small = 1 << 20

// A Gate lets only one large answer be read at a time, so that memory stays
// bounded however many cases meet an endless one.
type Gate chan struct{}

// NewGate returns an open gate.
func NewGate() Gate { return make(Gate, 1) }

// A Pass is one exchange's turn at the gate, and its allowance of bytes. Its
// streams share both, since a process that fills two would otherwise wait for
// itself. The zero Pass has the allowance and waits at no gate.
type Pass struct {
	gate     Gate
	watchdog *Watchdog
	read     atomic.Int64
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

// Meter returns a reader of r that waits at the gate once the answer is large,
// and fails with ErrTooLarge once it is past the limit.
func (p *Pass) Meter(r io.Reader) io.Reader { return meter{p, r} }

type meter struct {
	pass   *Pass
	source io.Reader
}

func (m meter) Read(b []byte) (int, error) {
	p := m.pass
	n, err := m.source.Read(b)
	switch total := p.read.Add(int64(n)); {
	case total > core.MaxAnswerBytes:
		return n, ErrTooLarge
	case total > small && p.gate != nil:
		p.enter.Do(func() {
			p.watchdog.pause(func() { p.gate <- struct{}{} })
			p.held = true
		})
	}
	return n, err
}

// A piece is part of a text that is being read. Pieces are reused, so a short
// answer costs one allocation of its own size, and an endless one no garbage.
type piece [32 << 10]byte

var pieces = sync.Pool{New: func() any { return new(piece) }}

// ReadAll is io.ReadAll for a metered reader. Of a text that is too large it
// returns only the start.
func ReadAll(r io.Reader) (text []byte, err error) {
	parts := make([][]byte, 0, 4)
	for err == nil {
		buffer, _ := pieces.Get().(*piece)
		filled := 0
		for filled < len(buffer) && err == nil {
			var n int
			n, err = r.Read(buffer[filled:])
			filled += n
		}
		parts = append(parts, buffer[:filled])
	}
	kept := parts
	if errors.Is(err, ErrTooLarge) {
		kept = parts[:min(len(parts), core.KeptBytes/len(piece{}))]
	} else if err == io.EOF { // a wrapped EOF is a read that failed
		err = nil
	}
	text = bytes.Join(kept, nil)
	for _, part := range parts {
		pieces.Put((*piece)(part[:cap(part)]))
	}
	return text, err
}
