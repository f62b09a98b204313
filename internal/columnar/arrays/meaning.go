package arrays

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// The metadata of a field whose extension arrow-go does not know.
const (
	ExtensionNameKey     = "ARROW:extension:name"
	ExtensionMetadataKey = "ARROW:extension:metadata"
)

// UninterpretedPrefix starts the value of AnnotationKey for an annotation that is carried along without being
// understood.
const UninterpretedPrefix = "UNINTERPRETED:"

// MeaningKeys are the entries of a field's metadata that say what its values mean.
var MeaningKeys = []string{ExtensionNameKey, ExtensionMetadataKey, AnnotationKey}

// ExtensionOf returns a field's extension, whether or not arrow-go knows it.
func ExtensionOf(field arrow.Field) (name, metadata string) {
	if extension, ok := field.Type.(arrow.ExtensionType); ok {
		return extension.ExtensionName(), extension.Serialize()
	}
	name, _ = field.Metadata.GetValue(ExtensionNameKey)
	metadata, _ = field.Metadata.GetValue(ExtensionMetadataKey)
	return name, metadata
}

// WithoutMeaning returns the metadata for a field that has only part of its values, or other ones.
func WithoutMeaning(m arrow.Metadata) arrow.Metadata { return WithoutKeys(m, MeaningKeys...) }

// MeaningOf returns the entries that WithoutMeaning leaves out.
func MeaningOf(m arrow.Metadata) arrow.Metadata { return WithoutKeys(m, WithoutMeaning(m).Keys()...) }

// WithoutKeys returns a copy of m that lacks some entries.
func WithoutKeys(m arrow.Metadata, dropped ...string) arrow.Metadata {
	var keys, values []string
	for i, key := range m.Keys() {
		if !slices.Contains(dropped, key) {
			keys = append(keys, key)
			values = append(values, m.Values()[i])
		}
	}
	return arrow.NewMetadata(keys, values)
}

// WithEntry returns a copy of m in which key has this value.
func WithEntry(m arrow.Metadata, key, value string) arrow.Metadata {
	keys := slices.Clone(m.Keys())
	values := slices.Clone(m.Values())
	if i := m.FindKey(key); i >= 0 {
		values[i] = value
		return arrow.NewMetadata(keys, values)
	}
	return arrow.NewMetadata(append(keys, key), append(values, value))
}

// HasMeaning reports whether a field is an extension or has an annotation, and so is more than its storage.
func HasMeaning(field arrow.Field) bool {
	name, _ := ExtensionOf(field)
	return name != "" || field.Metadata.FindKey(AnnotationKey) >= 0
}
