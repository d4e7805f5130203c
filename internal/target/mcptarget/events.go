package mcptarget

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/target"
)

// events yields the data of each message event in a stream of server-sent
// events (HTML Standard, §9.2.6), and then the error that ended it, if any.
func events(stream io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		lines := bufio.NewScanner(stream)
		lines.Buffer(make([]byte, 0, 1024), core.MaxAnswerBytes+len("\r\n")) // so the stream's own limit comes first
		lines.Split(eventLines())
		var data []byte
		isMessage := true
		for first := true; lines.Scan(); first = false {
			line := lines.Bytes()
			if first {
				line = bytes.TrimPrefix(line, []byte("\uFEFF"))
			}
			field, value, _ := bytes.Cut(line, []byte(":"))
			switch value = bytes.TrimPrefix(value, []byte(" ")); {
			case errors.Is(lines.Err(), target.ErrTooLarge): // not worth a copy
			case len(line) == 0:
				if data != nil && isMessage && !yield(data[:len(data)-1], nil) {
					return
				}
				data, isMessage = nil, true
			case string(field) == "data":
				data = append(append(slices.Grow(data, len(value)+1), value...), '\n')
			case string(field) == "event":
				isMessage = len(value) == 0 || string(value) == "message"
			}
		}
		if err := lines.Err(); err != nil {
			yield(nil, err)
		} else if data != nil && isMessage { // many servers leave out the last blank line, and clients bear with them
			yield(data[:len(data)-1], nil)
		}
	}
}

// eventLines splits at CRLF, LF or CR. It never waits to see what follows a CR,
// since that may be the last byte before a long silence.
func eventLines() bufio.SplitFunc {
	afterCR, searched := false, 0
	return func(text []byte, atEOF bool) (advance int, line []byte, err error) {
		start := 0
		if afterCR && len(text) > 0 && text[0] == '\n' {
			start = 1
		}
		from := max(start, searched) // a long line arrives in many reads
		end := bytes.IndexAny(text[from:], "\r\n")
		switch {
		case end >= 0:
			end += from
			afterCR, searched = text[end] == '\r', 0
			return end + 1, text[start:end], nil
		case atEOF && len(text) > start:
			afterCR, searched = false, 0
			return len(text), text[start:], nil
		}
		searched = len(text)
		return 0, nil, nil
	}
}
