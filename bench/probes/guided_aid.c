#define SPACING_UM 10000
#define TRACKER NULL
#define TRACKER_MODEL NULL
#define ROW "guided, aid"
#include "guided_probe.h"
