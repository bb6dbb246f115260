/* The guided method's network: one GRU shared by the bands, and one over the whole spectrum that gives them
 * context. Each call is one hop's share of a frame. */
#ifndef PH_GUIDED_NETWORK_H
#define PH_GUIDED_NETWORK_H

#include "guided_features.h"
#include "layers.h"

#define PH_GUIDED_SUMMARY 24 /* of a group's features */
#define PH_GUIDED_WHOLE_UNITS 96
#define PH_GUIDED_CONTEXT 8 /* for each band */
#define PH_GUIDED_SHARED 4  /* A band also sees this many features of each neighbour, from the second on. */
#define PH_GUIDED_BAND_INPUTS (PH_GUIDED_FEATURES + 2 * PH_GUIDED_SHARED + PH_GUIDED_CONTEXT)
#define PH_GUIDED_BAND_UNITS 32

/* The model's layers: a summary and a context layer for each group, two for each GRU, and the head. */
#define PH_GUIDED_WHOLE_LAYER PH_GUIDED_GROUPS
#define PH_GUIDED_CONTEXT_LAYER (PH_GUIDED_WHOLE_LAYER + 2)
#define PH_GUIDED_BAND_LAYER (PH_GUIDED_CONTEXT_LAYER + PH_GUIDED_GROUPS)
#define PH_GUIDED_HEAD_LAYER (PH_GUIDED_BAND_LAYER + 2)
#define PH_GUIDED_LAYERS (PH_GUIDED_HEAD_LAYER + 1)

typedef struct {
    int16_t whole_state[PH_GUIDED_WHOLE_UNITS], band_state[PH_GUIDED_BANDS * PH_GUIDED_BAND_UNITS];
    int16_t scratch[PH_GRU_SCRATCH(PH_GUIDED_BAND_UNITS, PH_GUIDED_GROUP_BANDS)];
    int16_t decisions[PH_GUIDED_BANDS * PH_GUIDED_DECISIONS];
    int8_t summaries[PH_GUIDED_GROUPS * PH_GUIDED_SUMMARY];
    int8_t whole[PH_PADDED(PH_GUIDED_WHOLE_UNITS + PH_GUIDED_SUMMARY)]; /* its output, then one summary */
    int8_t context[PH_GUIDED_GROUP_BANDS * PH_GUIDED_CONTEXT];
    int8_t band_inputs[PH_GUIDED_GROUP_BANDS * PH_GUIDED_BAND_INPUTS];
    int8_t band_hidden[PH_GUIDED_BANDS * PH_GUIDED_BAND_UNITS];
} ph_guided_network;

/* Whether the model has these layers, and band edges that rise from 0 to PH_GUIDED_BINS. Null-safe. */
int ph_guided_model_fits(const ph_model *model);

/* Writes the decisions of one group's bands. */
void ph_guided_decide(ph_isa isa, ph_guided_network *network, const ph_layer *layers,
                      const ph_guided_features *features, int32_t group);

/* Back to the first state. */
void ph_guided_network_forget(ph_guided_network *network);

/* After the last group of each frame. */
void ph_guided_network_advance(ph_isa isa, ph_guided_network *network, const ph_layer *layers);

#endif
