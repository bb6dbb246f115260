#include "intensity.h"

#include "arith.h"

enum {
    WHOLE = PH_INTENSITY_WHOLE,
    LOW = PH_INTENSITY_LOW,
    HIGH = PH_INTENSITY_HIGH,
    EARLY = PH_INTENSITY_EARLY,
    LATE = PH_INTENSITY_LATE,
    REACTIVE = PH_INTENSITY_REACTIVE,
    LAST = PH_INTENSITY_LAST,
    LAST_LATE = PH_INTENSITY_LAST_LATE,
    SLOW = PH_INTENSITY_SLOW,
    TRAIL = PH_INTENSITY_TRAIL,
    NEAR = PH_INTENSITY_NEAR,
    WIDE = PH_INTENSITY_WIDE,
    RECENT = PH_INTENSITY_RECENT,
    POWER = PH_INTENSITY_POWER,
    FLOW = PH_INTENSITY_FLOW,
    VIEWS = LATE + 1,
    BANDS = PH_INTENSITY_BANDS
};

/* One band, scaled by itself. A bin's parts are within 2^12 and a half window's within 2^13, so an energy
 * is below 2^30; no intensity exceeds its energy. */
typedef struct {
    int16_t parts[VIEWS][8]; /* re, im of u, v, w and o. WHOLE has none. */
    int32_t levels[VIEWS];
    int32_t energy; /* of WHOLE */
} views;

/* Divides by one energy. */
typedef struct {
    int32_t shift, reciprocal;
} divisor;

PH_INLINE divisor divisor_of(int32_t energy)
{
    const int32_t shift = 30 - ph_bit_length((uint32_t)energy);
    return (divisor){shift, (1 << 30) / (ph_shl(energy, shift) >> 14)};
}

PH_INLINE int16_t share_q14(int32_t part, divisor whole)
{
    return (int16_t)((ph_shl(part, whole.shift) >> 14) * whole.reciprocal >> 16);
}

/* No vector is longer than 1, give or take rounding, so the features below fit int8. */
PH_INLINE int32_t dot_q14(const int16_t *a, const int16_t *b)
{
    return (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) >> 14;
}

PH_INLINE int8_t feature(int32_t x)
{
    PH_CHECK(x == (int8_t)x);
    return (int8_t)x;
}

PH_INLINE int8_t of_level(int32_t difference) { return ph_sat8((difference + 16) >> 5); }
PH_INLINE int8_t of_length(const int16_t *vector) { return feature((dot_q14(vector, vector) >> 7) - 64); }
PH_INLINE int8_t of_pair(const int16_t *a, const int16_t *b) { return feature(dot_q14(a, b) >> 8); }

/* Moves the last frame into the band's memories. */
PH_INLINE void remember(ph_intensity_band *band)
{
    int16_t(*v)[3] = band->vectors;
    band->trail_rise += band->rise - (band->trail_rise >> 3);
    const int32_t step_q14 = (band->rise << 14) / (band->trail_rise + PH_INTENSITY_TRAIL_PRIOR);
    for (int32_t axis = 0; axis < 3; axis++) {
        const int16_t whole = v[WHOLE][axis];
        v[LAST][axis] = whole;
        v[LAST_LATE][axis] = v[LATE][axis];
        v[SLOW][axis] = (int16_t)(v[SLOW][axis] + ((whole - v[SLOW][axis] + 8) >> 4));
        v[TRAIL][axis] = (int16_t)(v[TRAIL][axis] + ((whole - v[TRAIL][axis]) * step_q14 >> 14));
        v[RECENT][axis] = (int16_t)(v[RECENT][axis] + ((v[WIDE][axis] - v[RECENT][axis] + 2) >> 2));
    }
}

/* Returns the shift that it applied. Low + j high is the spectrum under the window times 1 + j e^-jt, which
 * peaks a quarter of the way in; low - j high peaks at three quarters. */
PH_INLINE int32_t load(const int32_t *words, views *band)
{
    uint32_t bits = 0;
    for (int32_t channel = 0; channel < PH_LOCATOR_CHANNELS; channel++)
        for (int32_t part = 0; part < 4; part++)
            bits |= (uint32_t)ph_abs(words[channel * PH_SENSOR_WORDS + part]);
    const int32_t length = ph_bit_length(bits), up = 30 - length, down = 30 - PH_INTENSITY_MANTISSA_BITS;
    for (int32_t re = 0, im = 1; re < 8; re += 2, im += 2, words += PH_SENSOR_WORDS) {
        const int32_t low_re = ph_shl(words[0], up) >> down, low_im = ph_shl(words[1], up) >> down;
        const int32_t high_re = ph_shl(words[2], up) >> down, high_im = ph_shl(words[3], up) >> down;
        band->parts[LOW][re] = (int16_t)low_re;
        band->parts[LOW][im] = (int16_t)low_im;
        band->parts[HIGH][re] = (int16_t)high_re;
        band->parts[HIGH][im] = (int16_t)high_im;
        band->parts[EARLY][re] = (int16_t)(low_re - high_im);
        band->parts[EARLY][im] = (int16_t)(low_im + high_re);
        band->parts[LATE][re] = (int16_t)(low_re + high_im);
        band->parts[LATE][im] = (int16_t)(low_im - high_re);
    }
    return up - down;
}

PH_INLINE void view(int16_t (*v)[3], views *band, int32_t level_offset)
{
    int32_t sums[VIEWS][4]; /* The intensity, then the energy. */
    for (int32_t i = LOW; i <= LATE; i++) {
        const int16_t *z = band->parts[i];
        sums[i][3] = 1;
        for (int32_t part = 0; part < 8; part++)
            sums[i][3] += z[part] * z[part];
        for (int32_t axis = 0; axis < 3; axis++)
            sums[i][axis] = 2 * (z[2 * axis] * z[6] + z[2 * axis + 1] * z[7]);
    }
    for (int32_t part = 0; part < 4; part++)
        sums[WHOLE][part] = sums[LOW][part] + sums[HIGH][part];
    for (int32_t i = 0; i < VIEWS; i++) {
        const divisor energy = divisor_of(sums[i][3]);
        band->levels[i] = (ph_log2_q16(sums[i][3]) >> 8) + level_offset;
        for (int32_t axis = 0; axis < 3; axis++)
            v[i][axis] = share_q14(sums[i][axis], energy);
    }
    band->energy = sums[WHOLE][3];
}

/* Features 10 to 23: how like one plane wave the band is. */
PH_INLINE void describe_field(int16_t (*v)[3], const views *band, int8_t *f)
{
    const divisor energy = divisor_of(band->energy);
    const int16_t *low = band->parts[LOW], *high = band->parts[HIGH];
    for (int32_t axis = 0, re = 0, im = 1; axis < 3; axis++, re += 2, im += 2) {
        const int32_t low_power = low[re] * low[re] + low[im] * low[im];
        v[POWER][axis] = share_q14(low_power + high[re] * high[re] + high[im] * high[im], energy);
        v[FLOW][axis] = (int16_t)(v[WHOLE][axis] * v[WHOLE][axis] >> 14);
        v[REACTIVE][axis] = 0;
    }
    int32_t reactive = 0, upright = 0;
    for (int32_t i = LOW; i <= HIGH; i++) {
        const int16_t *z = band->parts[i];
        int16_t q[3];
        for (int32_t axis = 0; axis < 3; axis++)
            q[axis] = share_q14(2 * (z[2 * axis + 1] * z[6] - z[2 * axis] * z[7]), energy);
        const int32_t along = dot_q14(q, v[WHOLE]);
        reactive += dot_q14(q, q);
        upright += q[2] * q[2] >> 14;
        for (int32_t axis = 0; axis < 3; axis++)
            v[REACTIVE][axis] = (int16_t)(v[REACTIVE][axis] + (q[axis] * along >> 13));
    }
    f[10] = feature(((v[POWER][0] + v[POWER][1] + v[POWER][2]) >> 7) - 64);
    f[11] = feature((reactive >> 7) - 16);
    f[12] = feature((upright >> 7) - 8);
    f[13] = feature(dot_q14(v[REACTIVE], v[WHOLE]) >> 7);
    for (int32_t i = 0; i < VIEWS; i++)
        f[14 + i] = of_length(v[i]);
    f[19] = of_pair(v[LOW], v[HIGH]);
    f[20] = of_pair(v[EARLY], v[LATE]);
    f[21] = of_pair(v[EARLY], v[LAST_LATE]);
    f[22] = feature(v[WHOLE][2] >> 8);
    f[23] = feature(v[EARLY][2] >> 8);
}

/* Features 0 to 9: the level against its past. Levels are within 2^15. */
PH_INLINE void follow_level(ph_intensity_band *band, const int32_t *levels, int8_t *f)
{
    const int32_t level = levels[WHOLE];
    const int8_t onset = of_level(2 * (level - band->level));
    f[0] = onset;
    f[1] = feature(band->onset);
    f[2] = of_level(2 * (level - band->smooth));
    f[3] = of_level(level - band->peak);
    f[4] = of_level(level - band->top);
    f[5] = of_level(level - band->floor);
    f[6] = of_level(band->smooth - band->floor);
    f[7] = of_level(2 * (levels[LOW] - levels[HIGH]));
    f[8] = of_level(2 * (levels[EARLY] - levels[LATE]));
    f[9] = of_level(2 * (levels[EARLY] - band->late_level));

    const int32_t expected = ph_max(band->smooth, band->floor + PH_INTENSITY_FLOOR_MARGIN);
    band->rise = ph_clamp(level - expected, 0, PH_INTENSITY_MAX_RISE);
    band->level = level;
    band->late_level = levels[LATE];
    band->onset = onset;
    band->smooth += (level - band->smooth + 2) >> 2;
    band->floor += PH_INTENSITY_FLOOR_RISE + ((band->smooth - band->floor) >> 7);
    band->floor = ph_min(band->floor, band->smooth);
    band->peak = ph_max(level, band->peak - PH_INTENSITY_PEAK_FALL);
    band->top = ph_max(level, band->top - PH_INTENSITY_TOP_FALL);
    band->dryness_q14 += (dot_q14(band->vectors[WHOLE], band->vectors[WHOLE]) - band->dryness_q14) >> 3;
}

/* Rise times WHOLE, then rise, summed over bands: below 60 * 2^10 * 2^14. */
typedef struct {
    int32_t x, y, z, rise;
} rise_sum;

PH_INLINE void add_rise(rise_sum *sum, const ph_intensity_band *band, int32_t sign)
{
    const int32_t rise = sign * band->rise;
    sum->x += rise * band->vectors[WHOLE][0];
    sum->y += rise * band->vectors[WHOLE][1];
    sum->z += rise * band->vectors[WHOLE][2];
    sum->rise += rise;
}

PH_INLINE void mean_by_rise(rise_sum sum, int32_t prior, int16_t *mean)
{
    mean[0] = (int16_t)(sum.x / (sum.rise + prior));
    mean[1] = (int16_t)(sum.y / (sum.rise + prior));
    mean[2] = (int16_t)(sum.z / (sum.rise + prior));
}

/* Features 24 to 47: each band against its memories, its neighbours and the whole frame. */
static void describe_surroundings(ph_intensity_band *bands, int8_t *restrict f)
{
    rise_sum frame = {0, 0, 0, 0}, around = {0, 0, 0, 0};
    int32_t over_floor = 0, loudest = bands[0].level, top = bands[0].top;
    for (int32_t i = 0; i < BANDS; i++) {
        add_rise(&frame, &bands[i], 1);
        over_floor += bands[i].level - bands[i].floor;
        loudest = ph_max(loudest, bands[i].level);
        top = ph_max(top, bands[i].top);
    }
    int16_t wide[3];
    mean_by_rise(frame, PH_INTENSITY_WIDE_PRIOR, wide);
    for (int32_t i = 0; i < PH_INTENSITY_NEAR_BANDS; i++)
        add_rise(&around, &bands[i], 1);

    for (int32_t i = 0; i < BANDS; i++, f += PH_INTENSITY_FEATURES) {
        ph_intensity_band *band = &bands[i];
        int16_t(*v)[3] = band->vectors;
        if (i + PH_INTENSITY_NEAR_BANDS < BANDS)
            add_rise(&around, &bands[i + PH_INTENSITY_NEAR_BANDS], 1);
        if (i > PH_INTENSITY_NEAR_BANDS)
            add_rise(&around, &bands[i - PH_INTENSITY_NEAR_BANDS - 1], -1);
        rise_sum others = around;
        add_rise(&others, band, -1);
        mean_by_rise(others, PH_INTENSITY_NEAR_PRIOR, v[NEAR]);
        for (int32_t axis = 0; axis < 3; axis++)
            v[WIDE][axis] = wide[axis];

        f[24] = of_pair(v[WHOLE], v[LAST]);
        f[25] = of_length(v[LAST]);
        for (int32_t other = 0; other <= RECENT - SLOW; other++) {
            f[26 + 2 * other] = of_pair(v[WHOLE], v[SLOW + other]);
            f[27 + 2 * other] = of_length(v[SLOW + other]);
        }
        f[36] = feature(v[NEAR][2] >> 8);
        f[37] = feature(v[SLOW][2] >> 8);
        f[38] = feature((band->dryness_q14 >> 7) - 64);
        f[39] = ph_sat8(band->trail_rise >> 5);
        f[40] = ph_sat8(others.rise >> 5);
        f[41] = feature(frame.rise >> 9);
        const int32_t below = bands[ph_max(i - 1, 0)].level, above = bands[ph_min(i + 1, BANDS - 1)].level;
        f[42] = of_level(2 * band->level - below - above);
        f[43] = of_level(below - above);
        f[44] = feature((of_level(band->level - top) >> 1) + 32);
        f[45] = of_level(2 * (loudest - top));
        f[46] = of_level(over_floor >> 6);
        f[47] = feature(2 * i - BANDS);
    }
}

int ph_intensity_analyse(ph_intensity *state, const int32_t *spectra, int32_t exponent, int8_t *features)
{
    if (exponent == PH_SENSOR_SILENT_EXPONENT) {
        state->started = 0;
        return 0;
    }
    for (int32_t i = 0; i < BANDS; i++) {
        ph_intensity_band *band = &state->bands[i];
        int8_t *f = features + i * PH_INTENSITY_FEATURES;
        views seen;
        remember(band);
        const int32_t shift = load(spectra + 2 * PH_INTENSITY_FIRST_BIN + 4 * i, &seen);
        view(band->vectors, &seen, (exponent - shift) * 512);
        describe_field(band->vectors, &seen, f);
        if (!state->started) {
            band->level = band->late_level = seen.levels[WHOLE];
            band->smooth = band->floor = band->peak = band->top = seen.levels[WHOLE];
        }
        follow_level(band, seen.levels, f);
    }
    describe_surroundings(state->bands, features);
    state->started = 1;
    return 1;
}
