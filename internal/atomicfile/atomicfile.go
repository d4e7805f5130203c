// Package atomicfile writes a file so that a reader sees all of it or none.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write fills a new file beside name, then renames it over name. If that fails,
// the old file is untouched. A device or a pipe is written in place.
func Write(name string, fill func(io.Writer) error) error {
	mode := fs.FileMode(0o666)
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return write(name, os.O_WRONLY, mode, fill)
	} else if err == nil {
		mode = info.Mode().Perm()
	}
	if real, err := filepath.EvalSymlinks(name); err == nil {
		name = real
	}
	temporary := filepath.Join(filepath.Dir(name), ".conform-"+rand.Text())
	err := write(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode, fill)
	if err == nil {
		err = os.Rename(temporary, name)
	}
	if err != nil {
		_ = os.Remove(temporary) // it may never have been made
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		failure.Path = name
	}
	return err
}

// Create writes a file that must not exist yet.
func Create(name string, mode fs.FileMode, content []byte) error {
	return write(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

func write(name string, flags int, mode fs.FileMode, fill func(io.Writer) error) error {
	f, err := os.OpenFile(name, flags, mode)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(f, 64<<10)
	if err = fill(buffered); err == nil {
		err = buffered.Flush()
	}
	return errors.Join(err, f.Close())
}
