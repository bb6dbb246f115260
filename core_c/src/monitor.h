/* Watches the pair for a dead, duplicated or inverted microphone. */
#ifndef PH_MONITOR_H
#define PH_MONITOR_H

#include <stdint.h>

/* Samples are summed in groups of 8, after a shift that keeps every level below 2^31. */
#define PH_MONITOR_GROUP 8
#define PH_MONITOR_INPUT_SHIFT 6
#define PH_MONITOR_LEVEL_SHIFT 7 /* levels remember 128 groups, 64 ms */
#define PH_MONITOR_QUICK_SHIFT 4 /* and those that show a duplicate, 8 ms */
#define PH_MONITOR_SWING_SHIFT 12 /* swings of the levels remember 4096 frames */
#define PH_MONITOR_ZERO_FRAMES 40
#define PH_MONITOR_POLES 3
#define PH_MONITOR_HOLD_FRAMES 1600 /* a recovery or a change of polarity must last 100 ms */
#define PH_MONITOR_AUDIBLE 256      /* about -95 dBFS: below it nothing is judged */
#define PH_MONITOR_DEAD_BELOW 24000 /* about -55 dBFS: louder is not dead, whatever wind hits the other */
#define PH_MONITOR_DEAD_SHIFT 4     /* dead at 24 dB below the other, */
#define PH_MONITOR_ALIVE_SHIFT 2    /* and alive again within 12 dB */
#define PH_MONITOR_SAME_SHIFT 10    /* duplicates differ by less than -54 dB */

typedef enum { PH_FAULT_NONE, PH_FAULT_FIRST_DEAD, PH_FAULT_SECOND_DEAD, PH_FAULT_DUPLICATE } ph_fault;

/* All zero at start-up. */
typedef struct {
    int32_t last_sum[2], low[2][PH_MONITOR_POLES];
    /* Mean magnitudes. */
    int32_t level[2];                  /* each microphone from 200 to 1500 Hz */
    int32_t spread[2];                 /* of those magnitudes about their level */
    int32_t slope, first_slope;        /* at high frequencies: both together, and the first alone */
    int32_t difference, sum;           /* of the two, in both those ranges */
    int32_t residue;                   /* the difference once their gains are matched */
    int32_t usual[2], swing[2];        /* each level's mean, and its distance from that */
    int32_t bass_sum, bass_difference; /* below 300 Hz */
    int32_t match_q30[2];              /* the weights that give `residue` */
    int32_t healthy_frames, opposed_frames;
    int32_t fault;    /* a ph_fault */
    int32_t inverted; /* 1 while the second microphone's sign must be turned */
} ph_monitor;

/* `pair` holds `frames` interleaved frames, 40 to 4096 and a multiple of PH_MONITOR_GROUP. */
void ph_monitor_listen(ph_monitor *monitor, const int32_t *pair, int32_t frames);

/* The microphone that gives no direction, as a ph_fault, given the last answer: a dead one, or one in steady
 * wind. Wind is no `fault`, since it leaves an enhancer work to do. */
int32_t ph_monitor_directionless(const ph_monitor *monitor, int32_t last);

#endif
