package convert

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/notice"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/table/protect"
	"github.com/chevron/chevron/pqcore"
)

// A keyUse is what a job that has keys knows of its encrypted columns.
type keyUse struct {
	ledger protect.Ledger
	// mayEncrypt is set if the output is Parquet, which the keys may be for.
	mayEncrypt bool
	// renamed, unless nil, gives the columns that the ledger has noted their new names.
	renamed *conform.Renamed
	// unreported is the board of textNotices.
	unreported *notice.Board
}

// useKeys makes the job follow its encrypted columns, and returns the context for all its work.
func (j *job) useKeys(ctx context.Context, keys *pqcore.Decryption) context.Context {
	if keys == nil {
		return ctx
	}
	j.keyUse = new(keyUse)
	return protect.WithLedger(protect.Context(ctx, keys), &j.keyUse.ledger)
}

// expectEncryption is called for Parquet output. It refuses the options that would keep plain copies of its values.
func (j *job) expectEncryption(given *pqcore.Encryption) error {
	if j.keyUse == nil {
		return nil
	}
	j.keyUse.mayEncrypt = true
	j.keyUse.ledger.NoteOutput(given) // A dataset or a table notes its own later.
	if j.Text.Rejects != "" {
		return usage("%w would keep records as plain text, so a job with keys cannot have it", setting.Rejects)
	}
	if j.Findings != nil {
		j.res.Notices.Tellf("%w holds some of the input's values as plain text; delete it after the job", setting.Findings)
	}
	return nil
}

// textNotices returns the board for notices about text, which quote its values. If the output may be encrypted, they
// reach Options.Notice but not the report, which is often saved beside it.
func (j *job) textNotices() *notice.Board {
	if j.keyUse == nil || !j.keyUse.mayEncrypt {
		return j.res.Notices
	}
	if j.keyUse.unreported == nil {
		j.keyUse.unreported = notice.NewBoard(j.ctx, j.callNotice)
	}
	return j.keyUse.unreported
}

// tellOfPlainInput gives notice, after a pass, of a plain file, which anyone can put in the place of an encrypted one.
// Only a job that encrypts plain input expects such files.
func (j *job) tellOfPlainInput() {
	if j.keyUse == nil || !j.keyUse.ledger.HasPlainFile() {
		return
	}
	if read, _ := j.keyUse.ledger.Entries(); len(read) > 0 || !j.keyUse.mayEncrypt {
		j.res.Notices.Tell("a Parquet input is not encrypted, so no key vouches for its rows")
	}
}

// tellOfPlainCondition is for a shard that has written its files, and whose report must give Publish its condition.
func (j *job) tellOfPlainCondition() {
	if j.keyUse == nil {
		return
	}
	if _, encryption := j.keyUse.ledger.Entries(); encryption != nil {
		j.res.Notices.Tellf("the shard's report holds %w as plain text; delete it once the job is published",
			setting.ReplaceWhere)
	}
}

// tellOfPlainOutput gives notice, after a pass, of the output's columns that were encrypted and are no longer.
func (j *job) tellOfPlainOutput(output *arrow.Schema) {
	if j.keyUse == nil {
		return
	}
	read, encryption := j.keyUse.ledger.Entries()
	if len(read) == 0 {
		if j.keyUse.mayEncrypt && encryption == nil {
			j.res.Notices.Tellf("the keys were not used, and the output is not encrypted; %w names its key", setting.Encrypt)
		}
		return
	}
	secret := j.followSteps(read)
	rule := protect.NewRule(encryption, output.Fields())
	var plain []string
	for _, leaf := range protect.Leaves(output.Fields()) {
		if !rule.Encrypts(leaf) && secret.reaches(leaf) {
			plain = append(plain, colpath.Format(leaf...))
		}
	}
	switch {
	case plain == nil:
	case encryption != nil:
		j.res.Notices.Tellf("the output leaves plain what was encrypted in the input: %s; %w gives a column a key",
			protect.Abridge(plain), setting.EncryptColumn)
	case j.keyUse.mayEncrypt:
		j.res.Notices.Tellf("the output is not encrypted, and has what was encrypted in the input: %s; %w encrypts it",
			protect.Abridge(plain), setting.Encrypt)
	default:
		j.res.Notices.Tellf("the output is not encrypted, and has what was encrypted in the input: %s",
			protect.Abridge(plain))
	}
}

// followSteps returns the paths in the output whose values come from the given leaves of the source.
func (j *job) followSteps(leaves [][]string) pathSet {
	for i, leaf := range leaves {
		if renamed := j.keyUse.renamed; renamed != nil {
			leaves[i] = renamed.NewPath(leaf)
		}
	}
	for _, set := range j.parsedReshape.sets {
		secret := newPathSet(leaves, pathSeparator)
		isDerived := slices.ContainsFunc(set.value.Paths(), func(text string) bool {
			path, err := colpath.Parse(text)
			return err != nil || secret.reaches(path)
		})
		leaves = slices.DeleteFunc(leaves, func(leaf []string) bool { return leaf[0] == set.name })
		if isDerived {
			leaves = append(leaves, []string{set.name})
		}
	}
	if j.Reshape.Flatten {
		return newPathSet(leaves, "_")
	}
	return newPathSet(leaves, pathSeparator)
}

// pathSeparator joins the names of a path, and is in none of them.
const pathSeparator = "\x00"

// A pathSet holds paths with their names joined, as flattening joins them.
type pathSet struct {
	separator      string
	members, above map[string]bool
}

func newPathSet(paths [][]string, separator string) pathSet {
	s := pathSet{separator: separator, members: map[string]bool{}, above: map[string]bool{}}
	for _, path := range paths {
		s.members[s.join(path)] = true
		for n := 1; n < len(path); n++ {
			s.above[s.join(path[:n])] = true
		}
	}
	return s
}

func (s pathSet) join(path []string) string { return strings.Join(path, s.separator) }

// reaches reports whether a path is a member, or lies above or below one.
func (s pathSet) reaches(path []string) bool {
	joined := s.join(path)
	for end := range len(joined) {
		if strings.HasPrefix(joined[end:], s.separator) && s.members[joined[:end]] {
			return true
		}
	}
	return s.members[joined] || s.above[joined]
}
