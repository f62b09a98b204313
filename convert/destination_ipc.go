package convert

import (
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/arrowipc"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/resources"
)

// An ipcDestination is an Arrow IPC file or stream.
//
// The file format unites a column's dictionaries, which may then hold more values than the column's indices can
// number. If both ends can be rewound, the destination asks for a second pass and writes wider indices.
type ipcDestination struct {
	*fileDestination
	opts     arrowipc.WriteOptions
	canRetry bool
}

func newIPCDestination(j *job, path string, opts ArrowOptions) (destination, error) {
	knownFormat := opts.To >= ArrowByName && opts.To <= ArrowStream
	knownCodec := opts.Compression >= ArrowUncompressed && opts.Compression <= ArrowZstd
	if !knownFormat || !knownCodec {
		return nil, usage("there is no Arrow format %d with compression %d", opts.To, opts.Compression)
	}
	namedAsStream := path == "-" || strings.EqualFold(filepath.Ext(path), ".arrows")
	isStream := opts.To == ArrowStream || opts.To == ArrowByName && namedAsStream
	extension := ".arrow"
	if isStream {
		extension = ".arrows"
	}

	if opts.VariantExtension {
		j.variantForm = conform.WithVariantExtensions
	}
	res := j.reserve(resources.StreamDestination(j.res.Memory))
	if opts.Memory == 0 {
		j.res = j.res.WithMemory(resources.DefaultStreamSource)
	}
	d := &ipcDestination{
		opts: arrowipc.WriteOptions{Stream: isStream, Compression: arrowipc.Compression(opts.Compression)},
	}
	file, err := newFileDestination(j, path, extension, func(out io.Writer, schema *arrow.Schema) (encoder, error) {
		return arrowipc.NewWriter(j.ctx, out, schema, d.opts, res)
	})
	if err != nil {
		return nil, err
	}
	d.fileDestination = file
	return d, nil
}

func (d *ipcDestination) Prepare(src source) (requirements, error) {
	needs, err := d.fileDestination.Prepare(src)
	d.canRetry = !needs.onePass && !src.Describe().hasPipe
	return needs, err
}

func (d *ipcDestination) Write(batch arrow.RecordBatch) error {
	return d.widenOn(d.fileDestination.Write(batch))
}

func (d *ipcDestination) End() error { return d.widenOn(d.fileDestination.End()) }

// widenOn returns err, unless wider indices would mend it.
func (d *ipcDestination) widenOn(err error) error {
	if !errors.Is(err, arrowipc.ErrNarrowIndices) || !d.canRetry || d.opts.WideIndices {
		return err
	}
	d.opts.WideIndices = true
	d.job.res.Notices.Tell(
		"the dictionaries together hold more values than their indices can number, so those are now 32 bits wide")
	return errRetry
}
