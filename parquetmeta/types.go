package parquetmeta

import (
	"fmt"
	"strconv"
)

const (
	absent            = -1
	fixedLenByteArray = 7
	convertedDecimal  = 5
	unitNanos         = 3
)

// These give one name to each type, indexed by its code in parquet.thrift. Decimals are alike
// whatever stores them, and so are INT96 and timestamps in milli- and microseconds: readers mix them.
var (
	physicalNames  = []string{"boolean", "int32", "int64", "timestamp", "float", "double", "binary"}
	convertedNames = []string{
		"string", "map", "map", "list", "string", "", "date", "time", "time", "timestamp", "timestamp",
		"uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64", "json", "bson", "interval",
	}
	logicalNames = []string{1: "string", 2: "map", 3: "list", 4: "string", 6: "date", 12: "json", 13: "bson"}
)

// typeSpelling holds the three ways in which a SchemaElement can state its type.
type typeSpelling struct {
	physical, length            int64
	converted, precision, scale int64
	logical                     string
}

func (s typeSpelling) name() string {
	switch {
	case s.logical != "":
		return s.logical
	case s.converted == convertedDecimal:
		return decimalName(s.precision, s.scale)
	case s.converted != absent:
		return lookUp(convertedNames, s.converted, "converted")
	case s.physical == fixedLenByteArray:
		return "fixed" + strconv.FormatInt(s.length, 10)
	case s.physical != absent:
		return lookUp(physicalNames, s.physical, "physical")
	}
	return ""
}

func lookUp(names []string, code int64, family string) string {
	if code >= 0 && code < int64(len(names)) && names[code] != "" {
		return names[code]
	}
	return family + strconv.FormatInt(code, 10)
}

func decimalName(precision, scale int64) string {
	return fmt.Sprintf("decimal(%d,%d)", precision, scale)
}

// logicalType reads the LogicalType union.
func (d *decoder) logicalType() (name string) {
	for f := (field{}); d.next(&f); {
		switch f {
		case field{5, wireStruct}:
			scale, precision := d.parameters()
			name = decimalName(precision, scale)
		case field{7, wireStruct}:
			_, unit := d.parameters()
			name = timeName("time", true, unit)
		case field{8, wireStruct}:
			utc, unit := d.parameters()
			name = timeName("timestamp", utc == 1, unit)
		case field{10, wireStruct}:
			bits, signed := d.parameters()
			if name = "int" + strconv.FormatInt(bits, 10); signed != 1 {
				name = "u" + name
			}
		default:
			name = lookUp(logicalNames, f.id, "logical")
			d.skip(f)
		}
	}
	return name
}

func timeName(name string, utc bool, unit int64) string {
	if !utc {
		name += "_ntz"
	}
	if unit == unitNanos {
		name += "_ns"
	}
	return name
}

// parameters reads fields 1 and 2 of a logical type as numbers: true is 1, and a union is the
// number of its member.
func (d *decoder) parameters() (first, second int64) {
	for f := (field{}); d.next(&f); {
		var value int64
		switch f.wire {
		case wireTrue:
			value = 1
		case wireI8:
			value = int64(d.byte())
		case wireI32:
			value = d.integer()
		case wireStruct:
			for member := (field{}); d.next(&member); d.skip(member) {
				value = member.id
			}
		default:
			d.skip(f)
		}
		switch f.id {
		case 1:
			first = value
		case 2:
			second = value
		}
	}
	return first, second
}
