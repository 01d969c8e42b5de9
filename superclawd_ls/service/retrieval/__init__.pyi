from .absence import retired_in_absence as retired_in_absence
from .candidates import expect_query as expect_query
from .for_editor import show as show
from .for_file import FileNote as FileNote, notes_for as notes_for
from .for_memory import (
    RELATED_LIMIT as RELATED_LIMIT,
    related as related,
    related_titles as related_titles,
)
from .for_query import RECALL_LIMIT as RECALL_LIMIT, Recalled as Recalled, recall as recall
from .for_rule_file import doubted_rules as doubted_rules, rules_after_edit as rules_after_edit
from .for_symbol import (
    Cursor as Cursor,
    Guessed as Guessed,
    for_symbol_at as for_symbol_at,
    guess_symbols as guess_symbols,
    related_stamp as related_stamp,
    related_to_file as related_to_file,
)
from .persons_word import with_persons_word as with_persons_word
