package csv

import (
	"bytes"
	"fmt"

	"github.com/chevron/chevron/convert/internal/text/block"
	"github.com/chevron/chevron/internal/setting"
)

var asPostgres = setting.Dialect.To("postgres") //nolint:errname // a setting is an error only to be wrapped

// backups are what databases write that is not one table in text, by how each starts.
var backups = []struct {
	start string
	err   error
}{
	{"--\n-- PostgreSQL database ", fmt.Errorf("this is a script of pg_dump, not a table; "+
		"%w reads the lines below one of its COPY statements, as far as the next \\. line", asPostgres)},
	{"PGDMP\x01", fmt.Errorf("this is an archive of pg_dump, not a table; pg_restore -a -t TABLE -f - prints a COPY "+
		"statement, and %w reads the lines below that, as far as the next \\. line", asPostgres)},
	{"PGCOPY\n\xff", fmt.Errorf("this is the binary format of PostgreSQL's COPY; %w reads its text format", asPostgres)},
	{"-- MySQL dump ", fmt.Errorf("this is a script of mysqldump, not a table; %w reads what INTO OUTFILE writes",
		setting.Dialect.To("mysql"))},
}

// errEndMarker is for a last line that only PostgreSQL's text format has.
var errEndMarker = fmt.Errorf("the line \\. ends the data that PostgreSQL writes; %w reads that, with its nulls and "+
	"escapes", asPostgres)

// refuseBackup fails if a file starts as a backup does, unless the user has said where its table is.
func (o Options) refuseBackup(start []byte) error {
	for _, backup := range backups {
		if bytes.HasPrefix(start, []byte(backup.start)) && o.SkipRows == 0 && o.Comment == "" {
			return &block.Problem{Line: 1, Err: backup.err, Final: true}
		}
	}
	return nil
}
