#include "plan/search.h"

#include "base/words.h"

void plan_forget_questions(cJSON *document)
{
    WORDS_EACH (key, WORDS("by", "baseline", "fit", "scaling", "questions", "side_by_side"))
        json_remove(document, key);
}
