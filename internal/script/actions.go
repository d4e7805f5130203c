package script

import (
	"cmp"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/conform/conform/internal/core"
	"github.com/conform/conform/internal/jsonv"
	"github.com/conform/conform/internal/source"
	"github.com/conform/conform/internal/spec"
	"github.com/conform/conform/internal/template"
	"github.com/conform/conform/internal/wire"
)

func (b *builder) call(st *step, n *source.Node) bool {
	op, err := b.Contract.Find(b.Text(n.Get("call")))
	if !b.Check(n.Get("call").Pos(), err) {
		return false
	}
	st.op = op
	params := b.object(n.Get("params"))
	for _, member := range n.Get("params").Members() {
		b.checkNotation(member.Text(), member.Pos())
	}
	// A flawed operation is no mistake of the suite: its cases end in "error".
	if model, flaw := op.Model(); flaw == nil && params.Whole() == nil {
		b.checkParams(st, model, n)
	}
	st.fill(func(r *core.Request, scope template.Scope) (err error) {
		r.Operation = op.Name
		r.Params, err = params.Object(scope)
		return err
	})
	b.content(st, n)
	return true
}

func (b *builder) checkParams(st *step, model *spec.Model, n *source.Node) {
	params, sound := n.Get("params"), true
	for name, member := range params.Members() {
		if st.op.Documented && model.Param(name) == nil && !strings.Contains(name, "${") {
			sound = false
			b.Failf(member.KeyPos(), "%s has no parameter %q", st.op.Name, name).
				Hintf("it has none; a raw http step can send anything").Suggest(name, model.ParamNames())
		}
	}
	for _, p := range model.Params {
		if sound && p.In == spec.InPath && params.Get(p.Name) == nil && params.Get(p.ID()) == nil {
			b.Failf(n.Get("call").Pos(), "%s needs the path parameter %q", st.op.Name, p.Name).Hintf("add params: {%s: VALUE}", p.Name)
		}
	}
}

// content reads "headers" and "body" or "raw", of a call or of a raw request.
func (b *builder) content(st *step, n *source.Node) {
	for name, member := range n.Get("headers").Members() {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(strings.TrimSpace(member.Text())) {
			b.Failf(member.KeyPos(), "the header %q holds a character that HTTP forbids there", name).Hintf("write headers: {Name: value}, each on one line")
		}
	}
	headers, body, raw := b.textMap(n.Get("headers")), b.value(n.Get("body")), b.scalar(n.Get("raw"))
	if body != nil && raw != nil {
		b.Failf(n.Get("raw").KeyPos(), `a request takes "body" or "raw", not both`).Hintf(`"body" is a value to encode, and "raw" is text to send as it is`)
	}
	if headers == nil && body == nil && raw == nil {
		return
	}
	st.fill(func(r *core.Request, scope template.Scope) (err error) {
		if r.Headers, err = headers.Fill(scope); err != nil || body == nil && raw == nil {
			return err
		}
		r.Body = &core.Body{}
		for name, value := range r.Headers {
			if strings.EqualFold(name, "Content-Type") { // it decides how the body is encoded
				r.Body.MediaType = value
				delete(r.Headers, name)
			}
		}
		if raw == nil {
			r.Body.Value, err = body.Fill(scope)
			return err
		}
		text, err := raw.Text(scope)
		r.Body.Raw = append([]byte{}, text...)
		return err
	})
}

func (b *builder) http(st *step, n *source.Node) {
	b.Fields(n, "method", "path", "headers", "body", "raw")
	st.via = core.HTTP
	method, written := b.scalar(n.Get("method")), b.Need(n, "path")
	if text := n.Get("method").Text(); text != "" && method.Refs() == nil && !httpguts.ValidHeaderFieldName(text) {
		b.Failf(n.Get("method").Pos(), "%q is not a method", text).Hintf("give one word, such as GET")
	}
	path, linked := b.scalar(written), strings.HasPrefix(written.Text(), "${")
	for segment := range strings.SplitSeq(written.Text(), "/") {
		if strings.HasPrefix(segment, "{") { // one with a dollar sign may be OData's, such as $count
			b.checkNotation(segment, written.Pos())
		}
	}
	if written != nil && !linked && !strings.HasPrefix(written.Text(), "/") {
		b.Failf(written.Pos(), `the path must start with "/"`).Hintf("it is appended to --url, and requests go nowhere else")
	}
	st.fill(func(r *core.Request, scope template.Scope) error {
		verb, err := method.Text(scope)
		if err != nil {
			return err
		}
		if verb != "" && !httpguts.ValidHeaderFieldName(verb) {
			return core.Mistakef(method.Where, "%q is not a method", verb)
		}
		r.Route = &core.Route{Method: cmp.Or(strings.ToUpper(verb), http.MethodGet), Linked: linked}
		r.Route.Path, err = path.Render(scope, pathPart)
		return err
	})
	b.content(st, n)
}

// pathPart writes a reference into a raw path. One that starts the path is a link
// and stays as it is; any other is one value, and cannot change the path's shape.
func pathPart(before string, ref *template.Ref, value any) (string, error) {
	if !strings.Contains(before, "?") {
		if err := wire.CheckPathValue(ref.Name, value); err != nil {
			return "", err
		}
	}
	if before == "" {
		return jsonv.Text(value), nil
	}
	return wire.Escape(jsonv.Text(value)), nil
}

func (b *builder) exec(st *step, n *source.Node) {
	b.Fields(n, "args", "stdin", "env", "dir", "files", "signal")
	st.via = core.CLI
	args := b.arguments(n.Get("args"))
	for name, member := range n.Get("files").Members() {
		if !filepath.IsLocal(name) {
			b.Failf(member.KeyPos(), "%q is not inside the scratch folder", name).Hintf("give a relative name, and pass it as ${tmp}/NAME")
		}
	}
	stdin, dir := b.scalar(n.Get("stdin")), b.scalar(n.Get("dir"))
	env, files, signal := b.textMap(n.Get("env")), b.textMap(n.Get("files")), b.signal(n.Get("signal"))
	st.fill(func(r *core.Request, scope template.Scope) error {
		run := &core.Exec{}
		var errs [5]error
		run.Stdin, errs[0] = stdin.Text(scope)
		run.Dir, errs[1] = dir.Text(scope)
		run.Env, errs[2] = env.Fill(scope)
		run.Files, errs[3] = files.Fill(scope)
		run.Args, errs[4] = args(scope)
		r.Exec, r.Signal = run, signal
		return cmp.Or(errs[:]...)
	})
}

// arguments reads a list of words, or one whole reference to such a list.
func (b *builder) arguments(n *source.Node) late[[]string] {
	if n.Kind() == source.String && template.Parse(new(source.Checker), n).Whole() != nil {
		return lateNode(b, n, (*source.Checker).Texts)
	}
	if n.Given() && n.Kind() != source.List {
		b.Failf(n.Pos(), `"args" must be a list, not %v`, n.Kind()).Hintf("no shell splits them; write [task, list]")
		n = nil
	}
	var words []*template.Value
	for _, item := range n.Kids() {
		words = append(words, b.scalar(item))
	}
	return func(scope template.Scope) (args []string, err error) {
		args = make([]string, len(words))
		for i := 0; i < len(words) && err == nil; i++ {
			args[i], err = words[i].Text(scope)
		}
		return args, err
	}
}

func (b *builder) signal(n *source.Node) *core.Signal {
	if !b.Fields(n, "name", "after") {
		return nil
	}
	return &core.Signal{
		Name:  cmp.Or(b.Choice(n.Get("name"), core.Signals()...), "SIGINT"),
		After: b.Duration(n.Get("after"), 200*time.Millisecond),
	}
}

func (b *builder) tool(st *step, n *source.Node) {
	b.Fields(n, "name", "arguments")
	st.via = core.MCP
	name, arguments := b.scalar(b.Need(n, "name")), b.object(n.Get("arguments"))
	st.fill(func(r *core.Request, scope template.Scope) (err error) {
		r.Tool = &core.Tool{}
		if r.Tool.Name, err = name.Text(scope); err == nil {
			r.Tool.Arguments, err = arguments.Object(scope)
		}
		return err
	})
}
