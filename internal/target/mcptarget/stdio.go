package mcptarget

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/target"
	"github.com/conform/conform/internal/target/process"
)

var errExited = errors.New("the MCP server ended")

// A stdio transport is a process that takes one message a line.
type stdio struct {
	process   *process.Process
	home      string
	presented []core.Credential
	outbox    chan []byte
	ended     chan struct{} // closes once cause is set
	cause     error

	mu      sync.Mutex
	waiting map[string]chan *reply // by id
	stray   []string
}

func startStdio(program *process.Program, launch process.Launch) (_ transport, err error) {
	if launch.Home, err = os.MkdirTemp("", "conform-"); err != nil {
		return nil, err
	}
	launch.Stdin = true
	t := &stdio{home: launch.Home, presented: launch.Presented(), outbox: make(chan []byte, 16), ended: make(chan struct{}), waiting: map[string]chan *reply{}}
	if t.process, err = program.Start(launch); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start %s: %w", launch.Args[0], err), os.RemoveAll(t.home))
	}
	go t.write()
	go t.attend()
	return t, nil
}

// write has a goroutine to itself, so that a server which reads nothing blocks no call.
func (t *stdio) write() {
	for {
		select {
		case line := <-t.outbox:
			_, _ = t.process.Stdin.Write(append(line, '\n')) // silence, or its end, tells the rest
		case <-t.ended:
			return
		}
	}
}

// attend reads the process to its end.
func (t *stdio) attend() {
	var readers sync.WaitGroup
	var log []byte
	readers.Go(t.read)
	readers.Go(func() { log = lastLines(t.process.Stderr) })
	end := t.process.Wait()
	t.process.Signal("SIGKILL")
	readers.Wait()
	if t.mu.Lock(); len(log) == 0 {
		log = []byte(strings.Join(t.stray, "\n"))
	}
	t.mu.Unlock()
	if t.cause = fmt.Errorf("%w with %v", errExited, end); len(log) > 0 {
		t.cause = fmt.Errorf("%w, after saying %s", t.cause, jsonv.Encode(string(log)))
	}
	close(t.ended)
}

// lastLines drains a log, and returns its end. Lines stay whole, since a secret
// that was cut in half could not be removed.
func lastLines(r io.Reader) []byte {
	const most = 3
	var lines [][]byte
	for reader := bufio.NewReader(r); ; {
		line, err := readLine(reader, core.KeptBytes)
		if line = bytes.TrimSpace(line); len(line) > 0 {
			lines = append(lines[max(0, len(lines)-most+1):], line)
		}
		if errors.Is(err, io.EOF) {
			return bytes.Join(lines, []byte("\n"))
		}
	}
}

// readLine returns target.ErrTooLarge, and no text, for a line past the limit.
// Any other error ends the stream, and is io.EOF.
func readLine(r *bufio.Reader, limit int) ([]byte, error) {
	var pieces [][]byte
	for size := 0; ; {
		piece, err := r.ReadSlice('\n')
		if size += len(piece); size > limit {
			return nil, target.ErrTooLarge
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			if err != nil {
				err = io.EOF
			}
			return bytes.Join(append(pieces, piece), nil), err
		}
		pieces = append(pieces, bytes.Clone(piece))
	}
}

func (t *stdio) read() {
	for reader := bufio.NewReaderSize(t.process.Stdout, 64<<10); ; {
		line, err := readLine(reader, core.MaxAnswerBytes)
		if errors.Is(err, target.ErrTooLarge) {
			t.overflow(reader)
		} else if line = bytes.TrimSpace(line); len(line) > 0 {
			t.receive(line)
		}
		if errors.Is(err, io.EOF) {
			return
		}
	}
}

// overflow passes over the rest of a line that is too long. No answer can come
// before it ends, so each call that waits meanwhile fails.
func (t *stdio) overflow(reader *bufio.Reader) {
	for err := bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); _, err = reader.ReadSlice('\n') {
		t.failAll("a message of " + target.ErrTooLarge.Error())
	}
}

func (t *stdio) receive(line []byte) {
	var content core.Content
	if line[0] == '{' { // a flood of prose is not worth decoding
		content = jsonv.Decode(line)
	}
	isMessage, method, id := kindOf(content.Value)
	if errors.Is(content.Invalid, jsonv.ErrTooDeep) {
		t.failAll("JSON " + content.Invalid.Error())
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case !isMessage && t.stray == nil: // the first makes the point
		t.stray = []string{string(line[:min(len(line), core.KeptBytes)])}
	case !isMessage:
	case method != "" && id != "":
		t.tell(decline(method, id))
	case method == "" && anonymous(id) && len(t.waiting) == 1: // it can only be about that one
		for _, waiter := range t.waiting {
			waiter <- &reply{text: line, content: content}
		}
		clear(t.waiting)
	case method == "" && t.waiting[id] != nil:
		t.waiting[id] <- &reply{text: line, content: content}
		delete(t.waiting, id)
	}
}

// tell sends a message that has no answer, unless the server has stopped reading.
func (t *stdio) tell(line []byte) {
	select {
	case t.outbox <- line:
	default:
	}
}

// failAll answers every open call, when a message's id cannot be known.
func (t *stdio) failAll(why string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, waiter := range t.waiting {
		waiter <- &reply{unreadable: why}
	}
	clear(t.waiting)
}

func (t *stdio) junk() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	stray := t.stray
	t.stray = nil
	return stray
}

func (t *stdio) ready(_ context.Context, m *message) (ask, error) {
	line := m.encode()
	return func(ctx context.Context) (*reply, error) {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		start := time.Now()
		r, err := t.await(ctx, m, line)
		if err == nil {
			r.presented, r.took = t.presented, time.Since(start)
		}
		return r, err
	}, nil
}

func (t *stdio) await(ctx context.Context, m *message, line []byte) (*reply, error) {
	answer, expired := make(chan *reply, 1), make(chan struct{})
	t.mu.Lock()
	t.waiting[m.key()] = answer
	t.mu.Unlock()
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.waiting, m.key())
	}()
	defer target.Watch(ctx, m.timeout, m.grace, func() { close(expired) }).Stop()
	for outbox := t.outbox; ; outbox = nil {
		select {
		case outbox <- line:
			if m.id == 0 {
				return &reply{}, nil
			}
		case r := <-answer:
			return r, nil
		case <-expired:
			if m.method == "tools/call" {
				t.tell((&message{method: "notifications/cancelled", params: map[string]any{"requestId": json.Number(m.key())}}).encode())
			}
			return &reply{silence: fmt.Sprintf("no answer within %v", m.timeout)}, context.Cause(ctx)
		case <-t.ended:
			if len(answer) == 0 {
				return nil, t.cause
			}
		}
	}
}

// close ends stdin, which is how the protocol asks a server to leave.
func (t *stdio) close() {
	const patience = 500 * time.Millisecond
	_ = t.process.Stdin.Close() // the process may be gone
	term := time.AfterFunc(patience, func() { t.process.Signal("SIGTERM") })
	kill := time.AfterFunc(2*patience, t.process.Close)
	<-t.ended
	term.Stop()
	kill.Stop()
	t.process.Close()
	_ = os.RemoveAll(t.home) // nothing of the user's is there
}
