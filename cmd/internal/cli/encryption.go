package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/chevron/chevron/arrowbridge"
	"github.com/chevron/chevron/dataset"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/fileio/atomicfile"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/table/protect"
	"github.com/chevron/chevron/pqcore"
)

// encryptionFlags become options only once all are parsed. The flag parser repeats the value of a flag that it
// refuses, and a user may have typed a key there.
type encryptionFlags struct {
	job       *JobFlags
	flags     *pflag.FlagSet
	keysFile  string
	aadPrefix string

	write   *arrowbridge.WriteOptions // nil unless the command writes Parquet
	output  pqcore.Encryption
	columns []string
}

// AddKeys adds a group with the flags that read encrypted files.
func (j *JobFlags) AddKeys(cmd *Command) { j.addKeys(cmd) }

func (j *JobFlags) addKeys(cmd *Command) *encryptionFlags {
	e := &encryptionFlags{job: j, flags: cmd.Group("Encryption")}
	e.flags.StringVar(&e.keysFile, "keys", "", "take keys from `FILE`, which has lines of NAME=HEX")
	e.flags.StringVar(&e.aadPrefix, "aad-prefix", "", "`TEXT` that identifies the encrypted files")
	cmd.setUp = e.setUp
	return e
}

// AddEncryption is AddKeys with the flags that encrypt new files.
func (j *JobFlags) AddEncryption(cmd *Command, write *arrowbridge.WriteOptions, layout *dataset.Layout) {
	e := j.addKeys(cmd)
	e.write = write
	f := e.flags
	f.StringVar(&e.output.FooterKey, "encrypt", "", "encrypt the output with the key called `NAME` in --keys")
	f.StringArrayVar(&e.columns, "encrypt-column", nil, "give a column its own key, as `COLUMN=NAME`; repeats")
	f.BoolVar(&e.output.PlainFooter, "plain-footer", false,
		"only sign the footer; with --encrypt-column, the other columns stay plain")
	AddChoice(f, &e.output.Algorithm, "cipher", "`MODE` of AES: %s, which does not authenticate pages (default gcm)",
		[]Option[pqcore.EncryptionAlgorithm]{{"gcm", pqcore.AESGCM}, {"gcm-ctr", pqcore.AESGCMCTR}})
	f.BoolVar(&layout.PlainPartitions, "plain-partitions", false,
		"let the names of folders and buckets show values of encrypted rows")
}

// setUp reads the keys, and fills in the options.
func (e *encryptionFlags) setUp(ctx context.Context, inputs []string) (context.Context, error) {
	if err := e.check(inputs); err != nil || e.keysFile == "" {
		return ctx, err
	}
	keys, err := readKeys(e.keysFile)
	if err != nil {
		return ctx, err
	}
	if info, err := os.Stat(e.keysFile); err == nil {
		ctx = input.WithKeysFile(ctx, info)
	}
	e.job.Options.Decryption = &pqcore.Decryption{Keys: keys.find, AADPrefix: e.aadPrefix}
	if e.output.FooterKey != "" {
		e.write.Encryption, err = e.encryption(keys)
	}
	return protect.Context(ctx, e.job.Options.Decryption), err
}

// check refuses flags that would have no effect, since a user who gave one believes that the output is protected.
func (e *encryptionFlags) check(inputs []string) (err error) {
	e.flags.VisitAll(func(f *pflag.Flag) {
		isForOutput := f.Name != "keys" && f.Name != "aad-prefix"
		switch {
		case !f.Changed || err != nil:
		case f.Value.Type() == "string" && f.Value.String() == "":
			err = Usage("--%s is empty", f.Name) // as from a variable that is not set
		case f.Name != "keys" && e.keysFile == "":
			err = Usage("--%s needs --keys", f.Name)
		case isForOutput && e.output.FooterKey == "":
			err = Usage("--%s needs --encrypt, which names the footer's key", f.Name)
		}
	})
	if err != nil || e.keysFile == "" {
		return err
	}
	if e.keysFile == "-" || e.keysFile == "/dev/stdin" {
		if slices.Contains(inputs, "-") {
			return Usage("--keys and an input cannot both be standard input")
		}
		return nil
	}
	for _, path := range []string{e.job.Output, e.job.report} {
		if path != "" && atomicfile.SamePath(path, e.keysFile) {
			return Usage("%s holds the keys, and is never replaced", path)
		}
	}
	return nil
}

func (e *encryptionFlags) encryption(keys keyring) (*pqcore.Encryption, error) {
	out := e.output
	out.Keys = keys.find
	out.AADPrefix = e.aadPrefix
	if err := checkKeyName(keys, out.FooterKey); err != nil {
		return nil, Usage("--encrypt %w", err)
	}
	out.ColumnKeys = map[string]string{}
	for _, text := range e.columns {
		column, name, ok := colpath.CutAssignment(text)
		if !ok || column == "" || name == "" {
			return nil, Usage("--encrypt-column takes COLUMN=NAME")
		}
		if err := checkKeyName(keys, name); err != nil {
			return nil, Usage("--encrypt-column %w", err)
		}
		if earlier, isGiven := out.ColumnKeys[column]; isGiven && earlier != name {
			return nil, Usage("--encrypt-column gives %s two keys", column)
		}
		out.ColumnKeys[column] = name
	}
	return &out, nil
}

// checkKeyName returns an error that goes on from a flag.
func checkKeyName(keys keyring, name string) error {
	switch {
	case keys[name] != nil:
		return nil
	case mayHoldKey(name):
		return errors.New("takes the name that a key has in --keys, and never the key")
	}
	return fmt.Errorf("names %s, which --keys lacks", protect.KeyName(name))
}
