#include "monitor.h"

#include "arith.h"

PH_INLINE void follow(int32_t *level, int32_t value)
{
    *level += (ph_abs(value) - *level) >> PH_MONITOR_LEVEL_SHIFT;
}

/* Only differences in time are used, so DC does not count. Inputs have 24 bits here and nothing passes 30. */
static void measure_group(ph_monitor *restrict monitor, const int32_t *restrict pair)
{
    int32_t band[2], slope[2], bass[2];
    for (int channel = 0; channel < 2; channel++) {
        int32_t sum = 0;
        for (int frame = 0; frame < PH_MONITOR_GROUP; frame++)
            sum += pair[2 * frame + channel] >> PH_MONITOR_INPUT_SHIFT;
        bass[channel] = band[channel] = sum - monitor->last_sum[channel];
        monitor->last_sum[channel] = sum;
        for (int pole = 0; pole < PH_MONITOR_POLES; pole++)
            bass[channel] = monitor->low[channel][pole] += (bass[channel] - monitor->low[channel][pole]) >> 2;
        slope[channel] = (pair[2 + channel] - pair[channel]) >> PH_MONITOR_INPUT_SHIFT;
        follow(&monitor->level[channel], band[channel]);
        follow(&monitor->spread[channel], ph_abs(band[channel]) - monitor->level[channel]);
    }
    follow(&monitor->slope, ph_abs(slope[0]) + ph_abs(slope[1]));
    follow(&monitor->first_slope, slope[0]);
    const int32_t difference = ph_abs(band[0] - band[1]) + ph_abs(slope[0] - slope[1]);
    const int32_t sum = ph_abs(band[0] + band[1]) + ph_abs(slope[0] + slope[1]);
    monitor->difference += (difference - monitor->difference) >> PH_MONITOR_QUICK_SHIFT;
    monitor->sum += (sum - monitor->sum) >> PH_MONITOR_QUICK_SHIFT;
    const int32_t *match = monitor->match_q30;
    const int32_t residue = ph_abs(ph_take(ph_wide(band[0], match[0]) + ph_wide(band[1], match[1]), 30)) +
                            ph_abs(ph_take(ph_wide(slope[0], match[0]) + ph_wide(slope[1], match[1]), 30));
    monitor->residue += ((match[0] ? residue : difference) - monitor->residue) >> PH_MONITOR_QUICK_SHIFT;
    follow(&monitor->bass_sum, bass[0] + bass[1]);
    follow(&monitor->bass_difference, bass[0] - bass[1]);
}

static void follow_swings(ph_monitor *monitor, int32_t frames)
{
    for (int channel = 0; channel < 2; channel++) {
        const int32_t away = monitor->level[channel] - monitor->usual[channel];
        monitor->usual[channel] += ph_mul(away, frames, PH_MONITOR_SWING_SHIFT);
        monitor->swing[channel] +=
            ph_mul(ph_abs(away) - monitor->swing[channel], frames, PH_MONITOR_SWING_SHIFT);
    }
}

/* Each microphone is weighed by the other's level, the larger weight from 1/2 to 1. */
static void match_gains(ph_monitor *monitor, int32_t loud)
{
    const int32_t shift = 30 - ph_bit_length((uint32_t)loud);
    monitor->match_q30[0] = ph_shl(monitor->level[1], shift);
    monitor->match_q30[1] = ph_shl(monitor->level[0], shift) * (monitor->difference < monitor->sum ? -1 : 1);
}

/* The spread is 0.42 of the level for a tone, and 0.6 for noise. A room can make a tone, and so a steady
 * level, much louder at one microphone than at the other. */
static int is_noise(const ph_monitor *monitor, int channel, int is_known)
{
    return monitor->spread[channel] > (is_known ? 15 : 18) * (monitor->level[channel] >> 5);
}

static int shares_no_bass(const ph_monitor *monitor)
{
    const int32_t gap = ph_abs(monitor->bass_sum - monitor->bass_difference);
    return gap < ph_max(monitor->bass_sum, monitor->bass_difference) >> 2;
}

/* Steadier than the other microphone, and with no bass in common with it: hiss, or steady wind. */
static int drones_alone(const ph_monitor *monitor, int channel, int is_known)
{
    const int32_t *swing = monitor->swing, *usual = monitor->usual;
    const int is_steadier = swing[channel] < usual[channel] >> 4 && swing[!channel] > usual[!channel] >> 3;
    return shares_no_bass(monitor) && is_noise(monitor, channel, is_known) &&
           (is_steadier || (is_known && swing[channel] < usual[channel] >> 3));
}

/* Hiss, white or pink, is brighter and steadier than wind. Wind on either microphone also leaves both with
 * the same treble, which hiss can match only for a moment. Levels are below 2^28. */
static int is_unlike_wind(const ph_monitor *monitor, int channel, int is_known)
{
    const int32_t first = monitor->first_slope, second = monitor->slope - first;
    const int is_bright = (channel ? second : first) > 3 * monitor->level[channel] >> 5;
    const int is_steady = monitor->swing[channel] < 5 * monitor->usual[channel] >> 6;
    return is_bright && is_steady && (is_known || ph_abs(first - second) >= ph_max(first, second) >> 2);
}

/* Steady, however loud, while the other microphone rises and falls, or afterwards rests far below it. In
 * noise the other moves too little for that alone. */
static int only_hisses(const ph_monitor *monitor, int channel)
{
    const int32_t own = monitor->swing[channel], other = monitor->swing[!channel];
    if (own >= monitor->usual[channel] >> 3)
        return 0;
    const int is_known = monitor->fault == PH_FAULT_FIRST_DEAD + channel;
    const int other_rests = is_known && monitor->usual[!channel] < monitor->usual[channel] >> 1;
    const int other_moves = own < other >> (is_known ? 1 : 3) && other > monitor->usual[!channel] >> 2;
    const int is_hum = shares_no_bass(monitor) && monitor->bass_sum > monitor->level[channel] >> 4;
    return ((other_moves || other_rests) && (is_hum || is_noise(monitor, channel, is_known))) ||
           (drones_alone(monitor, channel, is_known) && is_unlike_wind(monitor, channel, is_known));
}

static int ends_in_zeros(const int32_t *end, int channel)
{
    int32_t n = 1;
    while (n <= PH_MONITOR_ZERO_FRAMES && !end[channel - 2 * n])
        n++;
    return n > PH_MONITOR_ZERO_FRAMES;
}

/* A cut wire shows at once, before a method can learn from it. */
static int is_cut(const ph_monitor *monitor, const int32_t *end, int channel)
{
    return ends_in_zeros(end, channel) && !ends_in_zeros(end, !channel) &&
           monitor->level[!channel] > PH_MONITOR_DEAD_BELOW;
}

static ph_fault diagnose(const ph_monitor *monitor, const int32_t *end, int32_t loud)
{
    for (int channel = 0; channel < 2; channel++)
        if (is_cut(monitor, end, channel) || only_hisses(monitor, channel))
            return channel ? PH_FAULT_SECOND_DEAD : PH_FAULT_FIRST_DEAD;
    const int32_t quiet = ph_min(monitor->level[0], monitor->level[1]);
    const int is_dead = monitor->fault == PH_FAULT_FIRST_DEAD || monitor->fault == PH_FAULT_SECOND_DEAD;
    const int32_t gap_bits = is_dead ? PH_MONITOR_ALIVE_SHIFT : PH_MONITOR_DEAD_SHIFT;
    if (quiet < PH_MONITOR_DEAD_BELOW && quiet < loud >> gap_bits)
        return quiet == monitor->level[0] ? PH_FAULT_FIRST_DEAD : PH_FAULT_SECOND_DEAD;
    const int32_t less = ph_min(ph_min(monitor->difference, monitor->sum), 2 * monitor->residue);
    const int32_t more = ph_max(monitor->difference, monitor->sum);
    return less < more >> PH_MONITOR_SAME_SHIFT ? PH_FAULT_DUPLICATE : PH_FAULT_NONE;
}

/* Below 300 Hz any sound reaches both microphones nearly in phase. The slope's share keeps a higher tone,
 * which may well arrive opposed, from counting through the filter's skirt. */
static int is_opposed(const ph_monitor *monitor)
{
    const int32_t agreeing = monitor->inverted ? monitor->bass_difference : monitor->bass_sum;
    const int32_t opposed = monitor->inverted ? monitor->bass_sum : monitor->bass_difference;
    return opposed > 2 * agreeing + (monitor->slope >> 3);
}

void ph_monitor_listen(ph_monitor *monitor, const int32_t *pair, int32_t frames)
{
    for (int32_t frame = 0; frame < frames; frame += PH_MONITOR_GROUP)
        measure_group(monitor, pair + 2 * frame);
    const int32_t loud = ph_max(monitor->level[0], monitor->level[1]);
    if (loud < PH_MONITOR_AUDIBLE)
        return;

    follow_swings(monitor, frames);
    const ph_fault fault = diagnose(monitor, pair + 2 * frames, loud);
    match_gains(monitor, loud);
    monitor->healthy_frames = fault ? 0 : ph_min(monitor->healthy_frames + frames, PH_MONITOR_HOLD_FRAMES);
    if (fault || monitor->healthy_frames == PH_MONITOR_HOLD_FRAMES)
        monitor->fault = (int32_t)fault;

    monitor->opposed_frames = is_opposed(monitor) ? monitor->opposed_frames + frames : 0;
    if (monitor->opposed_frames >= PH_MONITOR_HOLD_FRAMES) {
        monitor->inverted = !monitor->inverted;
        monitor->opposed_frames = 0;
    }
}

int32_t ph_monitor_directionless(const ph_monitor *monitor, int32_t last)
{
    if (monitor->fault)
        return monitor->fault == PH_FAULT_DUPLICATE ? PH_FAULT_NONE : monitor->fault;
    for (int channel = 0; channel < 2; channel++)
        if (drones_alone(monitor, channel, last == PH_FAULT_FIRST_DEAD + channel))
            return PH_FAULT_FIRST_DEAD + channel;
    return PH_FAULT_NONE;
}
