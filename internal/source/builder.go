package source

import "github.com/conform/conform/internal/core"

// A builder makes the nodes of one file. It takes them from blocks, since a large
// spec has hundreds of thousands, which all live as long as each other.
type builder struct {
	file  *core.File
	nodes []Node
	kids  []kids
	lists []*Node
	open  []*Node // the children of the maps and lists that are still being read
}

// take returns n new values from a block, which it renews when that runs out.
func take[T any](block *[]T, n int) []T {
	const size = 128
	if len(*block) < n {
		*block = make([]T, max(n, size))
	}
	taken := (*block)[:n:n]
	*block = (*block)[n:]
	return taken
}

func (b *builder) node(at mark) *Node {
	n := &take(&b.nodes, 1)[0]
	n.file, n.at = b.file, at
	return n
}

// adopt gives n the open children from first on.
func (b *builder) adopt(n *Node, first int) error {
	children := b.open[first:]
	if b.open = b.open[:first]; len(children) == 0 {
		return nil
	}
	n.kids = &take(&b.kids, 1)[0]
	n.kids.list = take(&b.lists, len(children))[:0]
	for _, kid := range children {
		if twin := n.add(kid); twin != nil {
			return core.Mistakef(kid.KeyPos(), "duplicate key %q", kid.key).
				Hintf("it is first given on line %d; keep one", twin.KeyPos().Line)
		}
	}
	return nil
}
