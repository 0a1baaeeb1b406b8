package parquetmeta

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
)

// Schemas are stored flat, so their depth is not bounded by that of the Thrift.
const maxSchemaDepth = 500

const repeated = 2 // FieldRepetitionType.REPEATED

// element is one node of the schema, which is stored depth first.
type element struct {
	name     []byte
	kind     string
	children int64
	repeated bool
	leaf     bool
}

// schema reads the list of SchemaElements and returns the number of leaves and the fingerprint.
func (d *decoder) schema() (columns int, fingerprint string) {
	tree := schemaTree{decoder: d, elements: make([]element, 0, 16), text: make([]byte, 0, 512)}
	d.structs(func() { tree.elements = append(tree.elements, d.element()) })
	tree.writeFields(tree.pop(), 0)
	if len(tree.elements) > 0 {
		d.fail("its schema has columns outside the root")
	}
	sum := sha256.Sum256(tree.text)
	return tree.leaves, hex.EncodeToString(sum[:8])
}

func (d *decoder) element() (e element) {
	spelling := typeSpelling{physical: absent, converted: absent}
	for f := (field{}); d.next(&f); {
		switch f {
		case field{1, wireI32}:
			spelling.physical = d.integer()
		case field{2, wireI32}:
			spelling.length = d.integer()
		case field{3, wireI32}:
			e.repeated = d.integer() == repeated
		case field{4, wireBinary}:
			e.name = d.binary()
		case field{5, wireI32}:
			e.children = d.integer()
		case field{6, wireI32}:
			spelling.converted = d.integer()
		case field{7, wireI32}:
			spelling.scale = d.integer()
		case field{8, wireI32}:
			spelling.precision = d.integer()
		case field{10, wireStruct}:
			spelling.logical = d.logicalType()
		default:
			d.skip(f)
		}
	}
	if e.name == nil || e.children < 0 {
		d.fail("its schema has a malformed column")
	}
	e.kind, e.leaf = spelling.name(), e.children == 0 && spelling.physical != absent
	return e
}

// schemaTree spells a schema as text in which the several encodings of a list or a map are alike.
type schemaTree struct {
	*decoder
	elements []element
	text     []byte
	leaves   int
}

func (t *schemaTree) pop() (e element) {
	if len(t.elements) == 0 {
		t.fail("its schema lacks some columns")
		return e
	}
	e, t.elements = t.elements[0], t.elements[1:]
	return e
}

func (t *schemaTree) writeFields(group element, depth int) {
	for n := group.children; n > 0 && t.err == nil; n-- {
		e := t.pop()
		t.text = append(strconv.AppendInt(t.text, int64(len(e.name)), 10), ':')
		t.text = append(t.text, e.name...)
		if e.repeated {
			t.text = append(t.text, "list "...)
		}
		t.writeType(e, depth+1)
	}
	t.text = append(t.text, '}')
}

func (t *schemaTree) writeType(e element, depth int) {
	switch {
	case depth > maxSchemaDepth:
		t.fail("its schema is nested more than %d deep", maxSchemaDepth)
	case e.leaf:
		t.leaves++
		t.text = append(append(t.text, e.kind...), ';')
	case e.kind == "list" && e.children == 1:
		t.text = append(t.text, "list "...)
		t.writeType(t.listElement(e), depth+2)
	case e.kind == "map" && e.children == 1:
		t.text = append(t.text, "map "...)
		for n := t.pop().children; n > 0 && t.err == nil; n-- {
			t.writeType(t.pop(), depth+2)
		}
	default:
		t.text = append(append(t.text, e.kind...), '{')
		t.writeFields(e, depth)
	}
}

// listElement applies the format's backward-compatibility rules: the repeated node is a mere
// wrapper of the element, except in the old two-level layouts, where it is the element.
func (t *schemaTree) listElement(list element) element {
	e := t.pop()
	twoLevel := e.children != 1 || string(e.name) == "array" || string(e.name) == string(list.name)+"_tuple" ||
		len(t.elements) > 0 && t.elements[0].repeated
	if twoLevel {
		return e
	}
	return t.pop()
}
