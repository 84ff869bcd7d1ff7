#include "plan/search.h"

#include "base/text.h"

void plan_forget_questions(cJSON *document)
{
    for (const char *const *key =
             WORDS("by", "baseline", "fit", "scaling", "questions", "side_by_side");
         *key; key++)
        json_remove(document, *key);
}
