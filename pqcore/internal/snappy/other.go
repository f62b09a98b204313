//go:build !amd64 || purego

package snappy

func encode(room, src []byte) []byte { return encodePortable(room, src) }

func decode(dst, src []byte, _ int) bool { return decodePortable(dst, src) }
