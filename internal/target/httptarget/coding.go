package httptarget

import (
	"bufio"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

const (
	// Each coding has a window of its own, so their number bounds the memory.
	mostCodings = 2
	// zstdWindow is the largest that RFC 9659 allows in HTTP.
	zstdWindow = 8 << 20
)

// unpacked returns a body with its content codings undone.
func unpacked(response *http.Response) io.Reader {
	var codings []string
	for _, line := range response.Header["Content-Encoding"] {
		for coding := range strings.SplitSeq(strings.ToLower(line), ",") {
			if coding = strings.TrimSpace(coding); coding != "" && coding != "identity" {
				codings = append(codings, coding)
			}
		}
	}
	if codings == nil || response.Uncompressed {
		return response.Body
	}
	return &unpacker{codings: codings, packed: witness{source: response.Body}}
}

// A witness remembers how its source failed, which tells a connection that
// broke from content that is corrupt.
type witness struct {
	source io.Reader
	err    error
}

func (w *witness) Read(b []byte) (n int, err error) {
	if n, err = w.source.Read(b); err != io.EOF { // as io.Reader defines the end
		w.err = err
	}
	return n, err
}

type unpacker struct {
	codings []string
	packed  witness
	plain   io.Reader
}

func (u *unpacker) Read(b []byte) (n int, err error) {
	if u.plain == nil {
		err = u.open()
	}
	if err == nil {
		n, err = u.plain.Read(b)
	}
	switch {
	case err == nil:
	case err == io.EOF: //nolint:errorlint // as io.Reader defines the end
		// A coding may end before its body does, and the connection is to be left at the next answer.
		if _, broken := io.Copy(io.Discard, &u.packed); broken != nil {
			err = broken
		}
	case u.packed.err != nil:
		err = u.packed.err
	default:
		err = malformedAnswer{fmt.Errorf("a %s body that cannot be unpacked: %w", strings.Join(u.codings, ", "), err)}
	}
	return n, err
}

func (u *unpacker) open() (err error) {
	buffered := bufio.NewReader(&u.packed)
	if _, err := buffered.Peek(1); err != nil {
		return err // an empty body needs no coding
	}
	if len(u.codings) > mostCodings {
		return fmt.Errorf("it has more than %d codings", mostCodings)
	}
	var r io.Reader = buffered
	for _, coding := range slices.Backward(u.codings) {
		if r, err = decompress(coding, r); err != nil {
			return err
		}
	}
	u.plain = r
	return nil
}

func decompress(coding string, packed io.Reader) (io.Reader, error) {
	switch coding {
	case "gzip", "x-gzip":
		return gzip.NewReader(packed)
	case "deflate":
		return zlib.NewReader(packed)
	case "br":
		return brotli.NewReader(packed), nil
	case "zstd": // with no goroutines, it needs no Close
		return zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdWindow))
	}
	return nil, errors.New("the codings are gzip, deflate, br and zstd")
}
