#include "learn/tabular/drift.h"

#include "base/compare.h"

static void place_cuts(PtSpread *spread, const PtInput *input, const double *sorted, size_t count)
{
    if (input->kind == PT_KIND_CATEGORY) {
        for (; spread->n_cuts < MIN(input->names->len, PT_SPREAD_CUTS); spread->n_cuts++)
            spread->cuts[spread->n_cuts] = spread->n_cuts + 1 < PT_SPREAD_CUTS ? spread->n_cuts : input->names->len - 1;
        return;
    }
    for (size_t decile = 1; count && decile < 10; decile++)
        if (!spread->n_cuts || sorted[decile * count / 10] > spread->cuts[spread->n_cuts - 1])
            spread->cuts[spread->n_cuts++] = sorted[decile * count / 10];
}

bool pt_spread_measure(PtSpread *spread, const PtInput *input, const PtTable *table, PtRowList rows,
                       const PtSpread *like, GError **error)
{
    size_t n_sampled = PT_SURVEYED_ROWS / 2, count = 0;
    g_autofree uint32_t *sample = pt_rows_sample(rows, &n_sampled);
    g_auto(PtNumbers) numbers = {0};
    if (!pt_input_open(input, table, (PtRowList){sample, n_sampled}, &numbers, error))
        return false;
    g_autofree double *values = g_new(double, n_sampled + 1);
    for (size_t i = 0; i < n_sampled; i++) {
        values[count] = pt_numbers_get(&numbers, sample[i]);
        count += !isnan(values[count]);
    }
    qsort(values, count, sizeof *values, pt_compare_doubles);
    *spread = (PtSpread){.n_rows = (uint32_t)n_sampled, .median = count ? values[count / 2] : (double)NAN};
    for (; like && spread->n_cuts < like->n_cuts; spread->n_cuts++)
        spread->cuts[spread->n_cuts] = like->cuts[spread->n_cuts];
    if (!like)
        place_cuts(spread, input, values, count);
    for (size_t i = 0, range = 0; i < count; i++) {
        while (range < spread->n_cuts && values[i] > spread->cuts[range])
            range++;
        spread->counts[range]++;
    }
    spread->counts[spread->n_cuts + 1] = (uint32_t)(n_sampled - count);
    return true;
}

double pt_spread_drift(const PtSpread *before, const PtSpread *after)
{
    double index = 0, used = 0;
    for (uint32_t range = 0; range < before->n_cuts + 2; range++) {
        if (!before->counts[range] && !after->counts[range])
            continue;
        /* Five more rows, shared out as in both samples together, keep an empty range finite. */
        double pooled =
            ((double)before->counts[range] + after->counts[range]) / ((double)before->n_rows + after->n_rows);
        double was = (before->counts[range] + 5 * pooled) / (before->n_rows + 5.0);
        double is = (after->counts[range] + 5 * pooled) / (after->n_rows + 5.0);
        index += (is - was) * log(is / was);
        used++;
    }
    return fmax(index - (used - 1) * (1.0 / MAX(before->n_rows, 1) + 1.0 / MAX(after->n_rows, 1)), 0);
}

void pt_spread_save(const PtSpread *spread, GByteArray *out)
{
    pt_put_f64(out, spread->median);
    pt_put_varint(out, spread->n_cuts);
    for (uint32_t i = 0; i < spread->n_cuts; i++)
        pt_put_f64(out, spread->cuts[i]);
    for (uint32_t i = 0; i < spread->n_cuts + 2; i++)
        pt_put_varint(out, spread->counts[i]);
}

PtSpread pt_spread_load(PtReader *in)
{
    PtSpread spread = {.median = pt_get_f64(in)};
    spread.n_cuts = (uint32_t)pt_get_index(in, PT_SPREAD_CUTS + 1);
    for (uint32_t i = 0; i < spread.n_cuts; i++)
        spread.cuts[i] = pt_get_f64(in);
    for (uint32_t i = 0; i < spread.n_cuts + 2; i++)
        spread.n_rows += spread.counts[i] = (uint32_t)pt_get_index(in, 1U << 24);
    return spread;
}
