package record

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// A Type is the Go type of a Field.
type Type uint8

// The values of Type.
const (
	Text Type = iota
	Number
	Flag
	Table
	List
	Object
)

// JSON is an object as it is written.
type JSON string

// UnmarshalJSON keeps the text, on one line.
func (j *JSON) UnmarshalJSON(text []byte) error {
	var compact bytes.Buffer
	err := json.Compact(&compact, text)
	*j = JSON(strings.ToValidUTF8(compact.String(), "\uFFFD"))
	return err
}

var types = []reflect.Type{
	Text: reflect.TypeFor[string](), Number: reflect.TypeFor[int](), Flag: reflect.TypeFor[bool](),
	Table: reflect.TypeFor[map[string]string](), List: reflect.TypeFor[[]string](), Object: reflect.TypeFor[JSON](),
}

// A Field is one of Record's that has a tag.
type Field struct {
	Name string
	Type Type

	key             string // as it is written: `,"name":`
	offset          uintptr
	column, counted bool
}

var (
	fields     = readTags()
	linkFields = fields[:index("pattern")]
	facts      = fields[index("title"):]

	// Columns are the fields of a page that the database stores, in the order written.
	Columns = slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return !f.column })
)

func readTags() (all []Field) {
	for f := range reflect.TypeFor[Record]().Fields() {
		if tag := strings.Split(f.Tag.Get("field"), ","); tag[0] != "" {
			all = append(all, Field{
				Name: tag[0], Type: Type(slices.Index(types, f.Type)), key: `,"` + tag[0] + `":`, offset: f.Offset,
				column: slices.Contains(tag, "column"), counted: slices.Contains(tag, "counted"),
			})
		}
	}
	return all
}

func index(name string) int {
	return slices.IndexFunc(fields, func(f Field) bool { return f.Name == name })
}

// fieldNamed returns nil for another program's field.
func fieldNamed(name string) *Field {
	if i := index(name); i >= 0 {
		return &fields[i]
	}
	return nil
}

// marksCounted is true of a field that only a parsed page has. A redirect has "links" too.
func (f *Field) marksCounted() bool { return f.counted && f.Name != "links" }

// in returns where a record keeps the field. T must be the field's type.
func in[T any](r *Record, f *Field) *T { return (*T)(unsafe.Add(unsafe.Pointer(r), f.offset)) }

func (f *Field) pointer(r *Record) reflect.Value {
	return reflect.NewAt(types[f.Type], unsafe.Pointer(in[byte](r, f)))
}

// Value returns the field as a database takes it: a string, an int64 or a bool.
// A Table, List or Object is JSON. Any empty one of these, or an empty Text, is nil.
func (f *Field) Value(r *Record) any {
	switch {
	case f.Type == Number:
		return int64(*in[int](r, f))
	case f.Type == Flag:
		return *in[bool](r, f)
	case f.Type == Text && *in[string](r, f) != "":
		return *in[string](r, f)
	}
	if written := r.appendFields(nil, []Field{*f}); written != nil {
		return string(written[len(f.key):])
	}
	return nil
}

// SetFacts gives a page those fields of another record that extract adds.
func (r *Record) SetFacts(from *Record) {
	for i := range facts {
		facts[i].pointer(r).Elem().Set(facts[i].pointer(from).Elem())
	}
	r.Counted = from.Counted
}
