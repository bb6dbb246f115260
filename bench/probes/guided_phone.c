#define SPACING_UM 130000
#define TRACKER (&ph_tracker_steered)
#define TRACKER_MODEL (&ph_model_steered)
#define ROW "guided, phone with tracker"
#include "guided_probe.h"
