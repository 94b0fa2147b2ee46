import base64

import pytest

from study_runs import write_runs


def study(portent, runs, *options):
    return portent.json("logs", "study", runs, "--search", "grid", *options)


def test_every_tokenizer_and_framing_is_compared_with_the_baselines(portent, tmp_path):
    result = study(portent, write_runs(tmp_path, 40), "--classifiers", "forest", "--params", "forest.trees=20",
                   "--tokenizer", "word,line,bpe,character", "--framing", "lines,whole-log,each-row,log-time",
                   "--html", "study.html")
    models = {row["model"].split(": ")[-1]: row for row in result["models"]}
    assert len(models) == 18 and list(models)[:2] == ["built-in", "same as the last run"]
    assert (result["fit_runs"], result["search_runs"], result["test_runs"]) == (20, 8, 12)
    assert models["built-in"]["early_mcc"] == 0
    assert models["forest word/removed lines all"]["early_mcc"] == 1
    assert models["forest line/removed lines all"]["mcc"] < 0.5  # a signature masks the number
    assert (result["worthwhile_until_line"], round(result["worthwhile_until_time"], 1)) == (36, 35.1)

    best = [row for row in result["curves"] if row["model"] == result["best_trial"]]
    assert [row["mcc"] for row in best if row["by"] == "lines"][2:] == [1] * 8
    assert best[0]["passing_left"] == 8 and best[0]["failing_left"] == 4 and best[-1]["by"] == "seconds"
    gain = next(row for row in result["differences"] if row["model"] == result["best_trial"])
    assert gain["against"] == "built-in" and gain["accuracy"] > 0 and gain["dtw_lines"] >= 8
    page = (tmp_path / "study.html").read_text()
    assert "Runs remaining" in page and "same as the last run" in page and "Time elapsed" in page


def test_every_classifier_gives_one_result_at_any_thread_count(portent, tmp_path):
    runs = write_runs(tmp_path, 30)
    options = ["--tokenizer", "word", "--balance", "70/30,equal", "--every", "2", "--framing", "whole-log", "--params",
               "cnn.epochs=1 lstm.epochs=1 forest.trees=5"]
    first, second = (study(portent, runs, *options, "--threads", threads) for threads in (1, 2))
    assert {row["model"].split()[1] for row in first["models"][2:]} == {"forest", "boosting", "logistic", "cnn", "lstm"}
    assert first["curves"] == second["curves"]


def test_the_test_runs_do_not_move_the_search(portent, tmp_path):
    def searched(**history):
        result = portent.json("logs", "study", write_runs(tmp_path, 40, **history), "--classifiers", "logistic",
                              "--trials", 3)
        return [(row["model"], row["search_mcc"]) for row in result["models"]]

    assert searched() == searched(doomed=lambda run: (run % 3 == 1) == (run < 28))


def test_ranks_come_from_a_tiktoken_file(portent, tmp_path):
    runs, ranks = write_runs(tmp_path, 30), tmp_path / "ranks.tiktoken"
    lines = [f"{base64.b64encode(bytes([byte])).decode()} {byte}" for byte in range(256)]
    ranks.write_text("\r\n".join(lines) + "\n\n")
    result = study(portent, runs, "--classifiers", "forest", "--tokenizer", "bpe", "--framing", "lines,log-time",
                   "--ranks", ranks)
    assert result["models"][2]["mcc"] > 0.5
    ranks.write_text("\n".join(lines[1:]))
    assert "256 single bytes" in portent.error("logs", "study", runs, "--ranks", ranks)
    ranks.write_text("YQ== 0\nnonsense\n")
    assert "ranks.tiktoken:2" in portent.error("logs", "study", runs, "--ranks", ranks)


@pytest.mark.parametrize("count, fails, options, message", [
    (12, lambda run: run % 2, [], "too few runs: 12"),
    (30, lambda run: False, [], "none of the 30 runs failed"),
    (30, lambda run: run < 9, [], "of the middle 6 runs, 0 failed"),
    (1, bool, ["--classifiers", "oracle"], "no classifier 'oracle'"),
    (1, bool, ["--params", "trees=5"], "must name its classifier"),
])
def test_a_study_that_cannot_run_says_why(portent, tmp_path, count, fails, options, message):
    assert message in portent.error("logs", "study", write_runs(tmp_path, count, fails), *options)


def test_without_openblas_the_networks_are_left_out(portent, tmp_path):
    (tmp_path / "libopenblas.so.0").touch()  # the loader finds this empty file first
    done = portent.run("logs", "study", write_runs(tmp_path, 30), "--classifiers", "forest,lstm", "--trials", 2,
                       env={"LD_LIBRARY_PATH": str(tmp_path)})
    assert "libopenblas0" in done.stderr and "forest" in done.stdout and "lstm" not in done.stdout
