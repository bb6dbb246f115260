#include "demixing.h"

#include "arith.h"

/* Bits b with -2^b <= value < 2^b for every value. */
PH_INLINE int32_t bits_of(const int64_t *values, int count)
{
    int64_t all = 0;
    for (int i = 0; i < count; i++)
        all |= values[i] ^ (values[i] >> 63);
    return ph_bit_length64(all);
}

PH_INLINE void rescale(const int64_t *values, int count, int32_t shift, int32_t *out)
{
    for (int i = 0; i < count; i++)
        out[i] = ph_scale64(values[i], ph_min(shift, 31));
}

PH_INLINE int64_t product_re(const int32_t *a, const int32_t *b)
{
    return ph_wide(a[0], b[0]) - ph_wide(a[1], b[1]);
}

PH_INLINE int64_t product_im(const int32_t *a, const int32_t *b)
{
    return ph_wide(a[0], b[1]) + ph_wide(a[1], b[0]);
}

/* a conj(b) */
PH_INLINE int64_t inner_re(const int32_t *a, const int32_t *b)
{
    return ph_wide(a[0], b[0]) + ph_wide(a[1], b[1]);
}

PH_INLINE int64_t inner_im(const int32_t *a, const int32_t *b)
{
    return ph_wide(a[1], b[0]) - ph_wide(a[0], b[1]);
}

void ph_demixing_point(ph_demixing *bin)
{
    const int32_t re = bin->steering[0] >> 3, im = bin->steering[1] >> 3;
    const int32_t beam[4] = {1 << 27, 0, re, -im}, null[4] = {1 << 27, 0, -re, im};
    for (int i = 0; i < 4; i++) {
        bin->rows[0][i] = beam[i];
        bin->rows[1][i] = null[i];
        bin->filter[i] = beam[i] >> (28 - PH_DEMIXING_FILTER_BITS);
    }
}

/* Equation 6 for row k: w_k -= eta (w_k V_k w_j^H) w_j, with eta inversely proportional to w_j V_k w_j^H.
 * Rows have no scale, so multiplying through by that term needs no division.
 * V's trace and the rows have 28 bits, so u has 30 and no sum passes 2^60. */
PH_INLINE void step_row(const int64_t *covariance, int32_t *row, const int32_t *other)
{
    int32_t v[4];
    rescale(covariance, 4, 28 - ph_bit_length64(covariance[0] + covariance[1]), v);
    const int32_t load = (ph_add(v[0], v[1]) >> PH_DEMIXING_LOAD_SHIFT) + 4;
    const int32_t first = ph_add(v[0], load), second = ph_add(v[1], load);
    const int32_t u[4] = {/* w_j V */
                          ph_take(ph_wide(other[0], first) + inner_re(other + 2, v + 2), 28),
                          ph_take(ph_wide(other[1], first) + inner_im(other + 2, v + 2), 28),
                          ph_take(ph_wide(other[2], second) + product_re(other, v + 2), 28),
                          ph_take(ph_wide(other[3], second) + product_im(other, v + 2), 28)};
    const int64_t terms[3] = {(inner_re(row, u) + inner_re(row + 2, u + 2)) >> PH_DEMIXING_STEP_SHIFT,
                              (inner_im(row, u) + inner_im(row + 2, u + 2)) >> PH_DEMIXING_STEP_SHIFT,
                              inner_re(other, u) + inner_re(other + 2, u + 2)};
    int32_t step[3];
    rescale(terms, 3, 30 - bits_of(terms, 3), step);
    const int64_t moved[4] = {ph_wide(step[2], row[0]) - product_re(step, other),
                              ph_wide(step[2], row[1]) - product_im(step, other),
                              ph_wide(step[2], row[2]) - product_re(step, other + 2),
                              ph_wide(step[2], row[3]) - product_im(step, other + 2)};
    rescale(moved, 4, PH_DEMIXING_ROW_BITS - bits_of(moved, 4), row);
}

/* filter = w_0 W[1][1] / det W. Returns 0 if that is too large. The determinant is brought to 26 bits, so
 * its square, less 36 bits, is from 2^14 to 2^17 and a 32-bit division gives 14 good bits of overall gain. */
PH_INLINE int project_back(ph_demixing *bin)
{
    const int32_t *talker = bin->rows[0], *rest = bin->rows[1];
    const int64_t taps[4] = {product_re(talker, rest + 2), product_im(talker, rest + 2),
                             product_re(talker + 2, rest + 2), product_im(talker + 2, rest + 2)};
    const int64_t determinant[2] = {taps[0] - product_re(talker + 2, rest),
                                    taps[1] - product_im(talker + 2, rest)};
    const int32_t bits = bits_of(determinant, 2);
    if (bits < 26 || bits_of(taps, 4) > bits + PH_DEMIXING_GAIN_BITS)
        return 0;
    int32_t over[4], under[2];
    rescale(taps, 4, 26 - bits, over);
    rescale(determinant, 2, 26 - bits, under);
    const int32_t inverse = INT32_MAX / ph_narrow(inner_re(under, under) >> 36);
    for (int i = 0; i < 4; i += 2) {
        bin->filter[i] = ph_mul(ph_take(inner_re(over + i, under), 26), inverse, 16);
        bin->filter[i + 1] = ph_mul(ph_take(inner_im(over + i, under), 26), inverse, 16);
    }
    return 1;
}

/* The two outputs add up to the first microphone, so the talker's passes most of the look direction. */
PH_INLINE int keeps_order(const ph_demixing *bin)
{
    const int64_t response = bin->filter[0] + (product_re(bin->filter + 2, bin->steering) >> 30);
    return response >= 1 << (PH_DEMIXING_FILTER_BITS - 1);
}

PH_INLINE void observe(ph_demixing *bin, const ph_observation *seen)
{
    const int32_t *x = seen->x;
    const int32_t outer[4] = {ph_take(inner_re(x, x), 30), ph_take(inner_re(x + 2, x + 2), 30),
                              ph_take(inner_re(x, x + 2), 30), ph_take(inner_im(x, x + 2), 30)};
    for (int source = 0; source < 2; source++) {
        int64_t *v = bin->covariance[source];
        for (int i = 0; i < 4; i++)
            v[i] += (ph_wide(outer[i], seen->weights[source]) - v[i]) >> PH_DEMIXING_FORGET_SHIFT;
    }
}

/* One pass for each part of the step, so that the long chains of neighbouring bins overlap. */
PH_INLINE void adapt_body(ph_demixing *bins, const ph_observation *observations, int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        observe(bins + i, observations + i);
    /* Rounding can leave an exhausted covariance indefinite: below this it holds nothing to learn from. */
    for (int source = 0; source < 2; source++)
        for (ph_demixing *bin = bins; bin < bins + count; bin++)
            if (bin->covariance[source][0] + bin->covariance[source][1] >= 1 << PH_DEMIXING_ROW_BITS)
                step_row(bin->covariance[source], bin->rows[source], bin->rows[1 - source]);
    for (ph_demixing *bin = bins; bin < bins + count; bin++)
        if (!project_back(bin) || !keeps_order(bin))
            ph_demixing_point(bin);
}
PH_VECTORISED(adapt, (ph_demixing * bins, const ph_observation *seen, int32_t count), (bins, seen, count))

void ph_demixing_adapt(ph_isa isa, ph_demixing *bins, const ph_observation *observations, int32_t count)
{
    adapt(isa, bins, observations, count);
}
