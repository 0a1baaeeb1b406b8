package report_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/lakescan/lakescan/report"
)

func scanSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile("scan.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSchemaDescribesEveryField(t *testing.T) {
	compare(t, "scan", reflect.TypeFor[report.Scan](), scanSchema(t))
}

var jsonTypes = map[reflect.Kind]string{
	reflect.Bool: "boolean", reflect.Int: "integer", reflect.Int64: "integer", reflect.Float64: "number",
	reflect.String: "string", reflect.Slice: "array", reflect.Map: "object", reflect.Struct: "object",
}

func compare(t *testing.T, path string, goType reflect.Type, schema *jsonschema.Schema) {
	if schema.Ref != nil {
		schema = schema.Ref
	}
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if goType == reflect.TypeFor[time.Time]() {
		goType = reflect.TypeFor[string]()
	}
	if schema.Enum != nil || schema.Const != nil {
		return
	}
	if want := jsonTypes[goType.Kind()]; schema.Types.ToStrings()[0] != want {
		t.Fatalf("%s: the schema says %s, want %s", path, schema.Types, want)
	}
	switch goType.Kind() {
	case reflect.Slice:
		compare(t, path+"[]", goType.Elem(), schema.Items2020)
	case reflect.Map:
		compare(t, path+".*", goType.Elem(), schema.AdditionalProperties.(*jsonschema.Schema))
	case reflect.Struct:
		compareFields(t, path, goType, schema)
	}
}

func compareFields(t *testing.T, path string, goType reflect.Type, schema *jsonschema.Schema) {
	options := map[string]string{}
	for _, field := range reflect.VisibleFields(goType) {
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous || !field.IsExported() || name == "-" {
			continue
		}
		options[name] = option
		if property := schema.Properties[name]; property == nil {
			t.Errorf("add %s.%s to scan.schema.json, and do not require it", path, name)
		} else {
			compare(t, path+"."+name, field.Type, property)
		}
	}
	for name := range schema.Properties {
		if _, ok := options[name]; !ok {
			t.Errorf("%s.%s is in the schema, so it cannot be removed", path, name)
		}
	}
	for _, name := range schema.Required {
		if options[name] != "" {
			t.Errorf("%s.%s is required, so it cannot be omitted", path, name)
		}
	}
}

// The fixtures are reports that users have stored. Add to them, and never edit one.
func TestStoredReportsKeepTheirMeaning(t *testing.T) {
	paths, _ := filepath.Glob("testdata/schema-*.json")
	if len(paths) == 0 {
		t.Fatal("no fixture")
	}
	for _, path := range paths {
		stored, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var scan report.Scan
		if err := json.Unmarshal(stored, &scan); err != nil {
			t.Fatal(err)
		}
		again, _ := json.Marshal(scan)
		before, _ := jsonschema.UnmarshalJSON(bytes.NewReader(stored))
		after, _ := jsonschema.UnmarshalJSON(bytes.NewReader(again))
		if err := scanSchema(t).Validate(before); err != nil {
			t.Errorf("%s: %v", path, err)
		}
		if !reflect.DeepEqual(before, after) {
			t.Errorf("%s changes when it is read and written again", path)
		}
	}
}
