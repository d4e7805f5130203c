package har

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// An Entry is one request and its answer, as far as conform reads them.
type Entry struct {
	Started string  `json:"startedDateTime"`
	Millis  float64 `json:"time"`
	Request struct {
		Method   string  `json:"method"`
		URL      string  `json:"url"`
		Headers  pairs   `json:"headers"`
		Cookies  pairs   `json:"cookies"`
		PostData content `json:"postData"`
		BodySize float64 `json:"bodySize"`
	} `json:"request"`
	Response struct {
		Status   int     `json:"status"`
		Version  string  `json:"httpVersion"`
		Headers  pairs   `json:"headers"`
		Content  content `json:"content"`
		BodySize float64 `json:"bodySize"`
	} `json:"response"`
}

type pairs []struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type content struct {
	Size     float64 `json:"size"`
	MimeType string  `json:"mimeType"`
	Text     string  `json:"text"`
	Encoding string  `json:"encoding"`
	Params   pairs   `json:"params"`
}

// header returns the fields, with the content's type if they lack one.
func (ps pairs) header(c *content) http.Header {
	header := make(http.Header, len(ps))
	for _, p := range ps {
		if strings.HasPrefix(p.Name, ":") { // HTTP/2's pseudo-headers
			continue
		}
		for value := range strings.SplitSeq(p.Value, "\n") { // Firefox joins repeated fields
			header.Add(p.Name, value)
		}
	}
	if header["Content-Type"] == nil && strings.Contains(c.MimeType, "/") {
		header.Set("Content-Type", c.MimeType)
	}
	return header
}

func (c *content) bytes() ([]byte, error) {
	if strings.EqualFold(c.Encoding, "base64") {
		text, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(c.Text, "=\r\n"))
		if err != nil {
			return nil, errors.New("a body is marked as base64, but is not")
		}
		return text, nil
	}
	if c.Text != "" {
		return []byte(c.Text), nil
	}
	form := url.Values{}
	for _, p := range c.Params {
		form.Add(p.Name, p.Value)
	}
	return []byte(form.Encode()), nil
}

// HTTP returns the answer, with its Request at the given URL, and that request's body.
func (e *Entry) HTTP(address *url.URL) (response *http.Response, sent []byte, err error) {
	if sent, err = e.Request.PostData.bytes(); err != nil {
		return nil, nil, err
	}
	body, err := e.Response.Content.bytes()
	if err != nil {
		return nil, nil, err
	}
	response = &http.Response{
		StatusCode: e.Response.Status, Proto: e.Response.Version, Header: e.Response.Headers.header(&e.Response.Content),
		Body: io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
		Uncompressed: true, // HAR holds a body as it was once unpacked
		Request:      &http.Request{Method: e.Request.Method, URL: address, Header: e.Request.Headers.header(&e.Request.PostData)},
	}
	if request := response.Request; request.Header["Cookie"] == nil {
		for _, cookie := range e.Request.Cookies {
			request.Header.Add("Cookie", cookie.Name+"="+cookie.Value)
		}
	}
	return response, sent, nil
}

// Sends reports whether the request has a header.
func (e *Entry) Sends(name string) bool { return e.Sent(name) != "" }

// Sent returns the value of one of the request's headers.
func (e *Entry) Sent(name string) string { return e.Request.Headers.get(name) }

func (ps pairs) get(name string) string {
	for _, p := range ps {
		if strings.EqualFold(p.Name, name) {
			return p.Value
		}
	}
	return ""
}

// LacksAnswerBody reports whether the recorder left out a body that there was,
// or cannot tell whether there was one.
func (e *Entry) LacksAnswerBody() bool {
	r := &e.Response
	if r.Content.Text != "" || e.Request.Method == http.MethodHead || r.Status == http.StatusNoContent {
		return false
	}
	if length := r.Headers.get("Content-Length"); length != "" {
		return length != "0"
	}
	return r.Content.Size != 0
}

// LacksRequestBody reports whether the recorder left out the request's body.
func (e *Entry) LacksRequestBody() bool {
	return e.Request.BodySize > 0 && e.Request.PostData.Text == "" && len(e.Request.PostData.Params) == 0
}

// Span returns when the request left, or the zero time, and how long it took.
func (e *Entry) Span() (time.Time, time.Duration) {
	started, _ := time.Parse(time.RFC3339, e.Started)
	return started, time.Duration(max(0, e.Millis) * float64(time.Millisecond))
}
