package parquetmeta

import (
	"bytes"
	"errors"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func footerOf(t *testing.T, root string, column parquet.Node) (*Footer, error) {
	var file bytes.Buffer
	if err := parquet.NewWriter(&file, parquet.NewSchema(root, parquet.Group{"c": column}), parquet.PageBufferSize(64)).Close(); err != nil {
		t.Fatal(err)
	}
	footer, _, err := read(file.Bytes())
	return footer, err
}

func TestFingerprintIsEqualExactlyForAlikeSchemas(t *testing.T) {
	text := parquet.String()
	alike := map[string][]parquet.Node{
		"int":       {parquet.Int(32), parquet.Leaf(parquet.Int32Type), parquet.Optional(parquet.Int(32))},
		"long":      {parquet.Int(64)},
		"unsigned":  {parquet.Uint(32)},
		"string":    {text, parquet.Enum()},
		"binary":    {parquet.Leaf(parquet.ByteArrayType)},
		"timestamp": {parquet.Timestamp(parquet.Millisecond), parquet.Timestamp(parquet.Microsecond), parquet.Leaf(parquet.Int96Type)},
		"nanos":     {parquet.Timestamp(parquet.Nanosecond)},
		"local":     {parquet.TimestampAdjusted(parquet.Microsecond, false)},
		"decimal":   {parquet.Decimal(2, 9, parquet.Int32Type), parquet.Decimal(2, 9, parquet.FixedLenByteArrayType(4))},
		"scale":     {parquet.Decimal(3, 9, parquet.Int32Type)},
		"list":      {parquet.List(text), parquet.List(parquet.Optional(text)), parquet.Repeated(text)},
		"map":       {parquet.Map(text, text)},
		"struct":    {parquet.Group{"a": text}},
		"renamed":   {parquet.Group{"b": text}},
	}
	kinds := map[string]string{}
	for kind, nodes := range alike {
		for i, node := range nodes {
			footer, err := footerOf(t, string(rune('a'+i)), node)
			if err != nil {
				t.Fatal(kind, err)
			}
			if seen, ok := kinds[footer.Fingerprint]; ok && seen != kind || !ok && i > 0 {
				t.Errorf("%s %d has the fingerprint of %q", kind, i, seen)
			}
			kinds[footer.Fingerprint] = kind
		}
	}
}

func TestDeepSchemaIsRefused(t *testing.T) {
	node := parquet.String()
	for range maxSchemaDepth {
		node = parquet.Group{"c": node}
	}
	if _, err := footerOf(t, "t", node); !errors.Is(err, ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}
