package pqcore_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/chevron/chevron/pqcore"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	schema, err := pqcore.NewSchema(&pqcore.Node{
		Name: "city", Repetition: pqcore.Optional, Type: pqcore.ByteArray, Logical: pqcore.Logical{Kind: pqcore.String},
	})
	check(err)
	var out bytes.Buffer
	w, err := pqcore.NewWriter(&out, schema, pqcore.WriteOptions{})
	check(err)
	check(w.Columns()[0].Write(&pqcore.Vector{
		Rows: 3, Len: 3, Valid: []byte{0b101}, Data: []byte("OsloLima"), Offsets: []int32{0, 4, 4, 8},
	}))
	check(w.EndRowGroup(3))
	check(w.Close())

	file, err := pqcore.Open(bytes.NewReader(out.Bytes()), int64(out.Len()), pqcore.ReadOptions{})
	check(err)
	chunk, err := file.Chunk(0, 0)
	check(err)
	fmt.Printf("%s to %s, %d null\n", chunk.Statistics.Min, chunk.Statistics.Max, chunk.Statistics.Nulls)

	r := chunk.NewReader(pqcore.ColumnOptions{})
	defer r.Close()
	var v pqcore.Vector
	defer file.Release(&v)
	_, err = r.Read(&v, 3)
	check(err)
	fmt.Printf("%s %v\n", v.Data, v.Offsets)
	// Output:
	// Lima to Oslo, 1 null
	// OsloLima [0 4 4 8]
}
