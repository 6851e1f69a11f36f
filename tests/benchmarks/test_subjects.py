import httpx2

from tests.support import subjects


def _submit(client, path, **fields):
    client.get(path)
    return client.post(path, data={**fields, "csrfmiddlewaretoken": client.cookies["csrftoken"]})


def _sign_in(client):
    _submit(client, "/admin/login/", username=subjects.DJANGO_USER, password=subjects.DJANGO_PASSWORD)


def test_wagtail_keeps_a_new_author_in_the_data_folder_and_exports_it(tmp_path):
    with subjects.wagtail(tmp_path) as url, httpx2.Client(base_url=url, timeout=60, trust_env=False) as client:
        _sign_in(client)
        assert "gravatar" not in client.get("/admin/").raise_for_status().text
        assert "Events" in client.get("/admin/pages/3/?ordering=ord").text
        _submit(client, "/admin/snippets/home/author/add/", name="Leo Tolstoy", country="Russia")
    with subjects.wagtail(tmp_path) as url, httpx2.Client(base_url=url, timeout=60, trust_env=False) as client:
        _sign_in(client)
        assert "Leo Tolstoy,Russia" in client.get("/admin/snippets/home/author/?export=csv").text


def test_jupyterlab_serves_the_data_folder_with_news_off(tmp_path):
    token = {"Authorization": f"token {subjects.JUPYTER_TOKEN}"}
    with subjects.jupyterlab(tmp_path) as url, httpx2.Client(base_url=url, timeout=60, trust_env=False) as client:
        assert client.get("/api/contents").status_code == 403
        client.put("/api/contents/notes.txt", headers=token, json={"type": "file", "format": "text", "content": "Milk"})
        settings = client.get("/lab/api/settings/@jupyterlab/apputils-extension:notification", headers=token).json()
    assert (tmp_path / "files/notes.txt").read_text() == "Milk"
    assert settings["schema"]["properties"]["fetchNews"]["default"] == "false"
