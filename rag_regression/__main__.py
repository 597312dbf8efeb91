from rag_regression.cli import main

main()
