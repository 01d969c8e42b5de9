from .builds import build_graph as build_graph, ensure_graph as ensure_graph
from .export import graph_page as graph_page, graphml_document as graphml_document
from .report import clusters as clusters
from .storage import has_graph_file as has_graph_file
