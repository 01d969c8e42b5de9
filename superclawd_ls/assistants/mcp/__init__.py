"""The Model Context Protocol, on stdio.

We speak it ourselves, as each conversation runs a server and the SDK would double its memory. The
tests drive it with the SDK's own clients.
"""
