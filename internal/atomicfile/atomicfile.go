// Package atomicfile writes a file so that a reader sees all of it or none.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write fills a new file beside name, then renames it over name. If that fails,
// the old file is untouched. A device or a pipe is written in place.
func Write(name string, fill func(io.Writer) error) error {
	if isStream(name) {
		f, err := os.OpenFile(name, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(buffer(f, fill), f.Close())
	}
	return beside(name, fill, os.Rename)
}

// WriteBytes is Write for content that is at hand.
func WriteBytes(name string, content []byte) error { return Write(name, bytesOf(content)) }

// Try returns the error that Write would have now, and changes nothing.
func Try(name string) error {
	if isStream(name) {
		return nil
	}
	return beside(name, bytesOf(nil), func(temporary, _ string) error { return os.Remove(temporary) })
}

// Create writes a file that must not exist yet.
func Create(name string, mode fs.FileMode, content []byte) error {
	return create(name, mode, bytesOf(content))
}

func isStream(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// beside fills a temporary file in the folder of the file that name leads to.
func beside(name string, fill func(io.Writer) error, finish func(temporary, name string) error) error {
	mode, resolved := fs.FileMode(0o666), name
	switch info, err := os.Stat(name); {
	case err == nil && info.IsDir():
		return fmt.Errorf("%s is a folder", name)
	case err == nil:
		if resolved, err = filepath.EvalSymlinks(name); err != nil {
			return err
		}
		mode = info.Mode().Perm()
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	temporary := filepath.Join(filepath.Dir(resolved), ".conform-"+rand.Text())
	err := create(temporary, mode, fill)
	if err == nil {
		if err = finish(temporary, resolved); err != nil {
			_ = os.Remove(temporary) // the first error says more
		}
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		failure.Path = name
	}
	return err
}

// create leaves no part of a file behind.
func create(name string, mode fs.FileMode, fill func(io.Writer) error) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = errors.Join(buffer(f, fill), f.Close()); err != nil {
		_ = os.Remove(name) // the first error says more
	}
	return err
}

func buffer(f *os.File, fill func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(f, 64<<10)
	if err := fill(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

func bytesOf(content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}
