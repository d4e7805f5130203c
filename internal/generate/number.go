package generate

import (
	"encoding/json"
	"math/big"
)

// number writes an exact decimal. Everything that a schema can say is one.
func number(r *big.Rat) json.Number {
	digits, _ := r.FloatPrec()
	return json.Number(r.FloatString(digits))
}

func floor(r *big.Rat) *big.Rat {
	return new(big.Rat).SetInt(new(big.Int).Div(r.Num(), r.Denom()))
}

func sum(a, b *big.Rat) *big.Rat     { return new(big.Rat).Add(a, b) }
func product(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
func whole(n int) *big.Rat           { return big.NewRat(int64(n), 1) }

// step returns a distance between valid numbers.
func (v view) step(integer bool) *big.Rat {
	var step *big.Rat
	for _, s := range v {
		switch {
		case s.MultipleOf == nil:
		case step == nil:
			step = s.MultipleOf
		default: // the least common multiple
			step = product(step, new(big.Rat).SetInt(new(big.Rat).Quo(step, s.MultipleOf).Denom()))
		}
	}
	switch {
	case step == nil:
		return whole(1)
	case integer:
		return new(big.Rat).SetInt(step.Num())
	}
	return step
}

// beyond returns the nearest multiple of step that is past from, upward for
// direction 1 and downward for -1. It may be from itself unless strictly is set.
func beyond(from, step *big.Rat, direction int, strictly bool) *big.Rat {
	n := product(floor(new(big.Rat).Quo(from, step)), step)
	if side := n.Cmp(from); side == -direction || side == 0 && strictly {
		return sum(n, product(step, whole(direction)))
	}
	return n
}

// numbers proposes valid numbers, best first: small and positive, as real ones are.
func numbers(v view, integer bool, offset int) []any {
	low, high := v.bounds()
	step := v.step(integer)
	start, direction := beyond(whole(0), step, 1, true), 1
	switch {
	case low.value != nil && low.value.Cmp(start) >= 0:
		start = beyond(low.value, step, 1, low.open)
	case high.value != nil && high.value.Cmp(start) <= 0:
		start, direction = beyond(high.value, step, -1, high.open), -1
	}
	var proposals []any
	for _, n := range []int{offset, offset / 2, 1, 0, -1} {
		proposals = append(proposals, number(sum(start, product(step, whole(n*direction)))))
	}
	if low.value != nil && high.value != nil { // a range too narrow for a whole step
		for _, share := range []*big.Rat{big.NewRat(1, 2), big.NewRat(1, 4), whole(0)} {
			proposals = append(proposals, number(sum(low.value, product(new(big.Rat).Sub(high.value, low.value), share))))
		}
	}
	return proposals
}
