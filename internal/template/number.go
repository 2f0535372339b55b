package template

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

const (
	numberPrecision = 512 // bits, with which Terraform reads a number
	numberDigits    = 160 // more decimal digits than those bits hold
	float64Digits   = 15  // a float64 keeps any decimal of this many digits
	plainPowers     = 50  // of ten, beyond which a number is written with an exponent
)

// appendNumber writes a number so that it reads back the same. Terraform sends one as a float64 whenever that loses
// nothing. Such a number is written out exactly, unless it stands for a short decimal such as 0.1.
func appendNumber(text []byte, number *big.Float) []byte {
	if small, accuracy := number.Int64(); accuracy == big.Exact && number.IsInt() {
		return strconv.AppendInt(text, small, 10)
	}
	if !number.IsInt() {
		rough, _ := number.Float64()
		if short := strconv.FormatFloat(rough, 'g', float64Digits, 64); spells(short, number) {
			return append(text, short...)
		}
	}
	number = new(big.Float).SetPrec(numberPrecision).Set(number)
	if exponent := powersOfTen(number); math.Abs(exponent) > plainPowers {
		return append(text, scientific(number, int(math.Floor(exponent)))...)
	}
	return number.Append(text, 'f', -1)
}

// scientific scales a number before it prints it, since big.Float takes time quadratic in the exponent to do so.
func scientific(number *big.Float, exponent int) string {
	scaled, _ := new(big.Float).SetPrec(2 * numberPrecision).SetString("1e" + strconv.Itoa(-exponent))
	scaled.Mul(scaled, number)
	if short := fmt.Sprintf("%.*ge%d", float64Digits, scaled, exponent); spells(short, number) {
		return short
	}
	return fmt.Sprintf("%.*ge%d", numberDigits, scaled, exponent)
}

func spells(text string, number *big.Float) bool {
	read, _, err := big.ParseFloat(text, 10, number.Prec(), big.ToNearestEven)
	return err == nil && read.Cmp(number) == 0
}

// powersOfTen is the decimal exponent of a number, to within one.
func powersOfTen(number *big.Float) float64 {
	return float64(number.MantExp(nil)) * math.Ln2 / math.Ln10
}

var numberTooLarge = fmt.Sprintf("a number is beyond the limit of %d characters or of 1e±%d",
	MaxNumberLength, MaxNumberExponent)

var numeral = regexp.MustCompile(`^[-+]?[0-9.]+(?:[eEpP][-+]?([0-9]+))?$`)

// hugeNumeral reports whether s spells a number that is too costly to convert or print.
func hugeNumeral(s string) bool {
	if len(s) <= MaxNumberLength && !strings.ContainsAny(s, "eEpP") {
		return false
	}
	match := numeral.FindStringSubmatch(s)
	if match == nil {
		return false
	}
	exponent, _ := strconv.Atoi(match[1]) // 0 if there is none, the largest int if it overflows
	return len(s) > MaxNumberLength || exponent > MaxNumberExponent
}

// tooCostlyAs reports whether v is a number beyond the limits, or a string that would be converted to one.
func tooCostlyAs(want cty.Type, v cty.Value) bool {
	switch {
	case !v.IsKnown() || v.IsNull():
		return false
	case v.Type() == cty.Number:
		number := v.AsBigFloat()
		return number.IsInf() || math.Abs(powersOfTen(number)) > MaxNumberExponent+1
	default:
		return want == cty.Number && v.Type() == cty.String && hugeNumeral(v.AsString())
	}
}

func holdsHugeNumber(v cty.Value) bool {
	if hasElements(v) {
		for _, element := range v.Elements() {
			if holdsHugeNumber(element) {
				return true
			}
		}
	}
	return tooCostlyAs(cty.DynamicPseudoType, v)
}
