package arbigent;

import android.content.ClipData;
import android.content.ClipboardManager;
import android.os.PersistableBundle;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.json.JSONArray;
import org.json.JSONObject;

/**
 * Answers one JSON request a line from standard input, and ends when that closes. It opens no socket, so only the
 * adb connection that started it can reach it.
 */
public final class DeviceServer implements Callable<Void> {
    /** Starts each reply, because Android and uiautomator2 print to the same stream. */
    private static final String MARK = "arbigent:";

    private final Uiautomator2 library = new Uiautomator2();
    private final ScreenDump screen = new ScreenDump(library);

    private DeviceServer() throws Exception {}

    public static void main(String[] arguments) {
        try {
            // uiautomator2 is built on the main thread and called on another, since Android refuses some calls there.
            Executors.newSingleThreadExecutor().submit(new DeviceServer()).get();
        } catch (Throwable error) {
            System.err.println(unwrapped(error));
            System.exit(1);
        }
        // UiAutomation's threads would keep the process alive.
        System.exit(0);
    }

    @Override
    public Void call() throws Exception {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        OutputStream replies = new FileOutputStream(FileDescriptor.out);
        send(replies, new JSONObject().put("id", 0));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            JSONObject request = new JSONObject(line);
            JSONObject reply = new JSONObject().put("id", request.getInt("id"));
            try {
                reply.put("result", answer(request.getString("method"), request.getJSONArray("params")));
            } catch (Exception | LinkageError error) {
                reply.put("error", unwrapped(error).toString());
            }
            send(replies, reply);
        }
        return null;
    }

    private Object answer(String method, JSONArray params) throws Exception {
        switch (method) {
            case "dump":
                return screen.read();
            case "forgetToast":
                screen.forgetToast();
                return null;
            case "screenshot":
                return library.screenshot(params.getInt(0));
            case "click":
                return library.click(params.getInt(0), params.getInt(1));
            case "setClipboard":
                setClipboard(library.clipboard(), params.getString(0));
                return null;
            case "getClipboard":
            case "pasteClipboard":
            case "clearInputText":
                return library.call(method);
            default:
                throw new IllegalArgumentException("unknown method " + method);
        }
    }

    private static void setClipboard(ClipboardManager clipboard, String text) {
        // From Android 13 a preview of the clipboard would show the text, and take taps that are meant for the app.
        PersistableBundle extras = new PersistableBundle();
        extras.putBoolean("com.android.systemui.SUPPRESS_CLIPBOARD_OVERLAY", true);
        extras.putBoolean("android.content.extra.IS_SENSITIVE", true);
        ClipData clip = ClipData.newPlainText(null, text);
        clip.getDescription().setExtras(extras);
        clipboard.setPrimaryClip(clip);
    }

    private static void send(OutputStream replies, JSONObject reply) throws Exception {
        replies.write(("\n" + MARK + reply + "\n").getBytes(StandardCharsets.UTF_8));
    }

    private static Throwable unwrapped(Throwable error) {
        while ((error instanceof InvocationTargetException || error instanceof ExceptionInInitializerError)
                && error.getCause() != null) {
            error = error.getCause();
        }
        return error;
    }
}
