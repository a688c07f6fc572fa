package textfile

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Number reads a finite number written with the given decimal mark. Thousands may be grouped by the
// other mark, a space or an apostrophe.
func Number(s string, decimal rune) (float64, bool) {
	s = strings.Replace(s, "\u2212", "-", 1)
	digits := strings.TrimLeft(s, "+-")
	sign := s[:len(s)-len(digits)]
	whole, fraction, hasFraction := strings.Cut(digits, string(decimal))
	if strings.ContainsFunc(whole, isGroupMark) {
		groups := strings.FieldsFunc(whole, isGroupMark)
		if len(groups) < 2 || len(groups[0]) > 3 || groups[0][0] == '0' {
			return 0, false
		}
		for _, group := range groups[1:] {
			if len(group) != 3 || strings.Trim(group, "0123456789") != "" {
				return 0, false
			}
		}
		whole = strings.Join(groups, "")
	}
	if hasFraction {
		whole += "." + fraction
	}
	value, err := strconv.ParseFloat(sign+whole, 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}

func isGroupMark(r rune) bool { return strings.ContainsRune(".,'’ \u00a0\u202f", r) }

// ByEitherMark has parse read the table under h with a decimal point and with a decimal comma. Mostly
// only one makes sense of the whole file, or both agree. What is left are files whose every mark has
// three digits after it, where likely decides if it is not 0, or the habits of spreadsheets, or nothing
// does. With an error, parse returns the rows before it.
func ByEitherMark[Row comparable](h Header, text string, likely rune, parse func(decimal rune) ([]Row, error)) ([]Row, error) {
	byPoint, pointErr := parse('.')
	byComma, commaErr := parse(',')
	switch {
	case pointErr != nil && commaErr != nil && len(byComma) > len(byPoint):
		return nil, commaErr
	case commaErr != nil:
		return byPoint, pointErr
	case pointErr != nil:
		return byComma, nil
	case slices.Equal(byPoint, byComma):
		return byPoint, nil
	}
	habit, doubt := h.habitualMark(text)
	switch cmp.Or(likely, habit) {
	case '.':
		return byPoint, nil
	case ',':
		return byComma, nil
	}
	return nil, doubt
}

// habitualMark returns the decimal mark that goes with the separator, if no cell has the other mark.
func (h Header) habitualMark(text string) (rune, error) {
	usual, other := '.', ","
	if h.Separator == ';' {
		usual, other = ',', "."
	}
	err := h.Rows(text, func(line int, cells []string) error {
		for _, cell := range cells {
			if strings.Contains(cell, other) {
				return Errorf(line, "%.40q could have decimals or thousands; "+
					"save the file with decimal points, commas between cells and no thousands marks", cell)
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return usual, nil
}
