/* Stored as the bias, then each weight that is not zero: the gap from the last one, and its upper 16 or all 32 bits. */
#include "learn/linear.h"

#include "learn/simd.h"

#include <string.h>

enum {
    LANES = 8
};

PtLinear *pt_linear_new(uint32_t n_features)
{
    PtLinear *linear = g_new0(PtLinear, 1);
    linear->n_features = n_features;
    linear->weights = g_new0(float, n_features + 1);
    return linear;
}

void pt_linear_free(PtLinear *linear)
{
    if (!linear)
        return;
    g_free(linear->weights);
    g_free(linear);
}

void pt_linear_destroy(void *state)
{
    pt_linear_free(state);
}

const PtLinear *pt_classifier_linear(const PtClassifier *model)
{
    return model->learner->free == pt_linear_destroy && model->n_classes == 2 ? model->states[0] : NULL;
}

static float term(const PtLinear *linear, PtRow row, uint32_t i)
{
    return isfinite(row.values[i]) ? linear->weights[pt_row_column(row, i)] * row.values[i] : 0;
}

/* Over the first `count` values, a multiple of LANES. */
PT_VECTORIZED static double dense_terms(const float *weights, const float *values, size_t count)
{
    double lanes[LANES] = {0}, sum = 0;
    for (size_t i = 0; i < count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += weights[i + lane] * (fabsf(values[i + lane]) < INFINITY ? values[i + lane] : 0);
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

float pt_linear_margin(const PtLinear *linear, PtRow row)
{
    uint32_t i = row.columns ? 0 : row.count / LANES * LANES;
    double margin = linear->bias + (i ? dense_terms(linear->weights, row.values, i) : 0);
    for (; i < row.count; i++)
        margin += term(linear, row, i);
    return (float)margin;
}

float pt_linear_sum(const PtLinear *linear, const uint32_t *columns, size_t count)
{
    float even = 0, odd = 0;
    for (size_t i = 0; i + 1 < count; i += 2) {
        even += linear->weights[columns[i]];
        odd += linear->weights[columns[i + 1]];
    }
    return even + odd + (count % 2 ? linear->weights[columns[count - 1]] : 0);
}

void pt_linear_predict(const void *state, PtRow row, float *outputs)
{
    *outputs = pt_sigmoid(pt_linear_margin(state, row));
}

float pt_linear_contributions(const void *state, PtRow row, uint32_t label, float *contributions)
{
    const PtLinear *linear = state;
    float sign = label ? 1 : -1;
    for (uint32_t i = 0; i < row.count; i++)
        contributions[pt_row_column(row, i)] += sign * term(linear, row, i);
    return sign * linear->bias;
}

void pt_linear_importances(const void *state, double *importances)
{
    const PtLinear *linear = state;
    for (uint32_t feature = 0; feature < linear->n_features; feature++)
        importances[feature] += fabsf(linear->weights[feature]);
}

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

void pt_linear_compact(PtLinear *linear)
{
    for (uint32_t feature = 0; feature < linear->n_features; feature++)
        linear->weights[feature] = float_of((bits_of(linear->weights[feature]) + 0x8000) & 0xffff0000);
}

void pt_linear_save(const void *state, GByteArray *out)
{
    const PtLinear *linear = state;
    uint32_t count = 0, low_bits = 0;
    for (uint32_t feature = 0; feature < linear->n_features; feature++) {
        count += linear->weights[feature] != 0;
        low_bits |= bits_of(linear->weights[feature]) & 0xffff;
    }
    pt_put_f32(out, linear->bias);
    pt_put_u8(out, low_bits ? 4 : 2);
    pt_put_varint(out, count);
    for (uint32_t feature = 0, next = 0; feature < linear->n_features; feature++) {
        if (linear->weights[feature] == 0)
            continue;
        pt_put_varint(out, feature - next);
        next = feature + 1;
        if (low_bits)
            pt_put_f32(out, linear->weights[feature]);
        else
            pt_put_u16(out, (uint16_t)(bits_of(linear->weights[feature]) >> 16));
    }
}

void *pt_linear_load(PtReader *in, uint32_t n_features, G_GNUC_UNUSED uint32_t n_classes)
{
    g_autoptr(PtLinear) linear = pt_linear_new(n_features);
    linear->bias = pt_get_f32(in);
    uint8_t width = pt_get_u8(in);
    if (!isfinite(linear->bias) || (width != 2 && width != 4))
        return NULL;
    uint32_t next = 0;
    for (size_t left = pt_get_count(in, 1U + width); left > 0; left--) {
        next += (uint32_t)pt_get_index(in, n_features - next);
        float weight = width == 4 ? pt_get_f32(in) : float_of((uint32_t)pt_get_u16(in) << 16);
        if (in->failed || !isfinite(weight))
            return NULL;
        linear->weights[next++] = weight;
    }
    return in->failed ? NULL : g_steal_pointer(&linear);
}
