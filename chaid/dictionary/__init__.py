"""From users' columns to variables and small integer codes.

The folders are the steps, in order:

    parsing/     what text stands for: a number, a date, a category or missing
    files/       a file's cells as values, for learning, for scoring and for `read_table`
    survey/      what wording means: rating scales, bands, non-answers, tick boxes and grids
    inference/   each column's role, scale and order, from the user, the file, its wording and its values
    learning/    the target, the base, and each predictor's categories or bins: the schema

The modules beside them are what those steps read and make:

    input          frames, columns, few_texts, values, single_precision, missing, notes, origin
    the model      schema, variable, target, selection, weights, bins, round_numbers, storage
    coding rows    value_map, matching
    users' view    dictionary, entry, entry_files
"""
