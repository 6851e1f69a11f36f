from arbigent_dsl.compiler import compile_project


def test_each_file_must_exist_and_have_a_name_of_its_own(tmp_path):
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "receipt.pdf").touch()
    project = tmp_path / "arbigent.yaml"
    project.write_text("scenarios:\n- {id: a, goal: Attach, files: [a/receipt.pdf, b/receipt.pdf, a/recipt.pdf, a]}")
    assert [one.message for one in compile_project(project).diagnostics] == [
        'two of these files are named "receipt.pdf"',
        'file "a/recipt.pdf" does not exist',
        'file "a" is a folder',
    ]
