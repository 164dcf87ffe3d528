package tabular

import (
	"fmt"
	"strings"
)

// choiceSet has one bit for each choice of a convention.
type choiceSet uint8

func (s choiceSet) has(choice int) bool { return s&(1<<choice) != 0 }

// convention is a habit that holds for a whole file, such as its decimal mark.
// Every value that can only be read in some ways rules out the others.
type convention struct {
	option  string
	choices []string
	open    choiceSet // the choices not yet ruled out
	reason  string    // what ruled out the rest
}

// readings holds what a value means under each choice that makes sense of it.
type readings[T comparable] struct {
	valid  choiceSet
	values [3]T
}

func (r *readings[T]) add(choice int, value T) {
	r.valid |= 1 << choice
	r.values[choice] = value
}

// observe takes a value as evidence. One that contradicts earlier evidence
// changes nothing here; settle reports it.
func (c *convention) observe(valid choiceSet, line int, text string) {
	if left := c.open & valid; left != 0 && left != c.open {
		c.open, c.reason = left, fmt.Sprintf("%s on line %d", quote(text), line)
	}
}

// settle returns the one meaning that the file's evidence leaves a value.
func settle[T comparable](c *convention, r readings[T]) (T, error) {
	var value T
	left := c.open & r.valid
	if left == 0 {
		return value, fmt.Errorf("needs %s %s, but %s says %s; spell all values one way, or set the %s option",
			c.option, c.list(r.valid), c.reason, c.list(c.open), c.option)
	}
	found := false
	for choice := range c.choices {
		if !left.has(choice) {
			continue
		}
		if found && r.values[choice] != value {
			return value, fmt.Errorf("is ambiguous: it could be %v or %v, and nothing else in the file tells which; set the %s option to %s",
				value, r.values[choice], c.option, c.list(left))
		}
		value, found = r.values[choice], true
	}
	return value, nil
}

func (c *convention) list(set choiceSet) string {
	var names []string
	for choice, name := range c.choices {
		if set.has(choice) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}
