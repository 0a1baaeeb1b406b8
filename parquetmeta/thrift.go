package parquetmeta

import (
	"encoding/binary"
	"fmt"
)

// wireType is a type code of Thrift's compact protocol.
type wireType byte

const (
	wireStop wireType = iota
	wireTrue
	wireFalse
	wireI8
	wireI16
	wireI32
	wireI64
	wireDouble
	wireBinary
	wireList
	wireSet
	wireMap
	wireStruct
	wireUUID
)

const maxThriftDepth = 64

// decoder walks compact Thrift. Unlike generated decoders it never allocates for a count that it
// has only been told. After its first failure it has no bytes left, so every loop ends.
type decoder struct {
	rest []byte
	err  error
}

// field is the position within a struct.
type field struct {
	id   int64
	wire wireType
}

func (d *decoder) fail(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
	}
	d.rest = nil
}

func (d *decoder) take(n uint64) []byte {
	if n > uint64(len(d.rest)) {
		d.fail("its footer ends too soon")
		return nil
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) byte() byte {
	if b := d.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (d *decoder) unsigned() uint64 {
	value, n := binary.Uvarint(d.rest)
	if n <= 0 {
		d.fail("its footer holds a broken number")
		return 0
	}
	d.rest = d.rest[n:]
	return value
}

func (d *decoder) integer() int64 {
	zigzag := d.unsigned()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

func (d *decoder) binary() []byte { return d.take(d.unsigned()) }

// next moves f to the struct's next field, and reports whether there is one.
func (d *decoder) next(f *field) bool {
	header := d.byte()
	if f.wire = wireType(header & 15); f.wire == wireStop {
		return false
	}
	if delta := header >> 4; delta != 0 {
		f.id += int64(delta)
	} else {
		f.id = d.integer()
	}
	return true
}

// listHeader checks the count against the bytes left, since every element takes at least one.
func (d *decoder) listHeader() (count uint64, element wireType) {
	header := d.byte()
	if count = uint64(header >> 4); count == 15 {
		count = d.unsigned()
	}
	if count > uint64(len(d.rest)) {
		d.fail("its footer claims a list of %d items in %d bytes", count, len(d.rest))
		return 0, wireStop
	}
	return count, wireType(header & 15)
}

// structs calls read at the start of each element of a list of structs.
func (d *decoder) structs(read func()) {
	count, element := d.listHeader()
	if count > 0 && element != wireStruct {
		d.fail("its footer holds a list of the wrong type")
	}
	for ; count > 0 && d.err == nil; count-- {
		read()
	}
}

// skip passes over the value of a field.
func (d *decoder) skip(f field) { d.skipField(f.wire, 0) }

func (d *decoder) skipField(wire wireType, depth int) {
	if wire != wireTrue && wire != wireFalse { // A field's header holds its boolean value.
		d.skipValue(wire, depth)
	}
}

func (d *decoder) skipValue(wire wireType, depth int) {
	if depth > maxThriftDepth {
		d.fail("its footer is nested more than %d deep", maxThriftDepth)
		return
	}
	switch wire {
	case wireTrue, wireFalse, wireI8:
		d.take(1)
	case wireI16, wireI32, wireI64:
		d.unsigned()
	case wireDouble:
		d.take(8)
	case wireUUID:
		d.take(16)
	case wireBinary:
		d.binary()
	case wireList, wireSet:
		for count, element := d.listHeader(); count > 0 && d.err == nil; count-- {
			d.skipValue(element, depth+1)
		}
	case wireMap:
		d.skipMap(depth)
	case wireStruct:
		for f := (field{}); d.next(&f); {
			d.skipField(f.wire, depth+1)
		}
	default:
		d.fail("its footer holds an unknown Thrift type %d", wire)
	}
}

func (d *decoder) skipMap(depth int) {
	count := d.unsigned()
	if count == 0 {
		return
	}
	for types := d.byte(); count > 0 && d.err == nil; count-- {
		d.skipValue(wireType(types>>4), depth+1)
		d.skipValue(wireType(types&15), depth+1)
	}
}
