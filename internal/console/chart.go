package console

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/console/figures"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// chart is bars by day. Positions are percentages of the plot, so that the SVG
// stretches to any width. Only they are floats: every figure shown is exact.
type chart struct {
	Title       string
	Legend      []legendEntry
	Bars        []bar
	Top, Middle string // the scale
	First, Last string // the days
}

type legendEntry struct{ Series, Total string }

type bar struct {
	Series, Tip         string
	X, Y, Width, Height float64
}

// period is the days that the charts cover.
type period struct {
	first clock.Date
	days  int
}

func loadCharts(ctx context.Context, tx *postgres.Tx, r *request) ([]chart, error) {
	over := period{days: 30}
	if r.query("period") == "90_days" {
		over.days = 90
	}
	over.first = tx.Today().AddDays(1 - over.days)
	daily, err := figures.Since(ctx, tx, over.first)

	count := func(n decimal.Decimal) string { return grouped(n.String()) }
	charts := []chart{
		over.draw("Orders", daily[figures.ByKind], count, []string{"domain", "number", "licence"}),
		over.draw("Outcomes", daily[figures.ByOutcome], count, []string{"fulfilled", "failed", "cancelled", "open"}),
	}
	delete(daily, figures.ByKind)
	delete(daily, figures.ByOutcome)
	for _, currency := range slices.Sorted(maps.Keys(daily)) {
		amount := func(n decimal.Decimal) string { return grouped(money.New(n, money.Currency(currency)).Text()) }
		charts = append(charts, over.draw("Money, "+currency, daily[currency], amount, []string{"received", "refunded"}, []string{"charged"}))
	}
	return charts, err
}

// draw stacks the series within each stack, and sets a day's stacks side by side.
func (p period) draw(title string, values figures.Daily, format func(decimal.Decimal) string, stacks ...[]string) chart {
	day := func(n int) string { return p.first.AddDays(n).Start(time.UTC).Format("2 Jan") }
	c := chart{Title: title, First: day(0), Last: day(p.days - 1)}
	slot := 100 / float64(p.days)
	width := slot * 0.76 / float64(len(stacks))

	var tallest float64
	for position, stack := range stacks {
		reached := make([]float64, p.days)
		for _, series := range stack {
			var total decimal.Decimal
			for n := range p.days {
				value := values[figures.Point{Day: p.first.AddDays(n), Series: series}]
				if !value.IsPositive() {
					continue
				}
				total, reached[n] = total.Add(value), reached[n]+value.InexactFloat64()
				tallest = max(tallest, reached[n])
				c.Bars = append(c.Bars, bar{
					Series: series, Tip: day(n) + ", " + series + ": " + format(value),
					X: slot*(float64(n)+0.12) + width*float64(position), Y: reached[n], Width: width, Height: value.InexactFloat64(),
				})
			}
			c.Legend = append(c.Legend, legendEntry{series, format(total)})
		}
	}

	top := roundScale(tallest)
	c.Top, c.Middle = grouped(strconv.FormatFloat(top, 'f', 0, 64)), grouped(strconv.FormatFloat(top/2, 'f', 0, 64))
	for i, drawn := range c.Bars {
		c.Bars[i].Y, c.Bars[i].Height = 100-100*drawn.Y/top, 100*drawn.Height/top
	}
	return c
}

// roundScale returns a round number, with a whole half, that is at least n.
func roundScale(n float64) float64 {
	step := 2 * math.Pow(10, max(0, math.Floor(math.Log10(max(n, 1)/2))))
	return max(1, math.Ceil(n/step)) * step
}
