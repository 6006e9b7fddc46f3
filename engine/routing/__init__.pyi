from .bundle import Bundled as Bundled, LeftOut as LeftOut
from .cases import file_cases as file_cases, own_cases as own_cases
from .evaluation import Confusion as Confusion, EvalCase as EvalCase, Evaluation as Evaluation, evaluate as evaluate
from .results import Neighbor as Neighbor, Related as Related, SearchResult as SearchResult, search as search
